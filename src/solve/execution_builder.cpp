#include "solve/execution_builder.hpp"

#include <algorithm>
#include <map>

namespace fenceline::solve {
namespace {

using Action = Execution::Action;

Execution::Event fixed_part_of(const graph::EventGraph& graph, const graph::Event& event) {
  using Kind = Execution::Event::Kind;
  Execution::Event result{.kind = event.is_read() ? Kind::Read : Kind::Write,
                          .label = event.label,
                          .thread = event.thread,
                          .reference = event.reference,
                          .partner = event.partner};
  if (!event.thread) {
    result.type = graph.program().cell_at(event.cells[0])->type;
    return result;
  }
  const Instruction& instruction = graph.lowered->instruction(*event.thread, event.instruction);
  result.origin = &instruction.origin;
  if (!event.is_access()) {
    result.kind = std::holds_alternative<Barrier>(instruction.operation) ? Kind::Barrier : Kind::Fence;
    return result;
  }
  const Access& access = *access_of(instruction.operation);
  result.type = access.type;
  result.only_copies = access.copies;
  result.is_non_coherent = access.mode.non_coherent;
  return result;
}

bool is_plain(const EventLabel& label, Vocabulary vocabulary) {
  return vocabulary == Vocabulary::Vulkan ? !label.tags.has(Tag::Atomic)
                                          : label.tags.has(Tag::NonAtomic) || label.tags.has(Tag::Weak);
}

std::optional<Action::Kind> action_kind_of(const Operation& operation) {
  if (std::holds_alternative<Fence>(operation)) return Action::Kind::Fence;
  if (std::holds_alternative<Barrier>(operation)) return Action::Kind::Barrier;
  if (std::holds_alternative<Wait>(operation)) return Action::Kind::Wait;
  if (std::holds_alternative<Notify>(operation)) return Action::Kind::Notify;
  if (const auto* const lifetime = std::get_if<Lifetime>(&operation))
    return lifetime->begins ? Action::Kind::LifeBegins : Action::Kind::LifeEnds;
  return std::nullopt;
}

/// The reads that the failed test is computed from. If there are none, those that led the thread there.
std::vector<graph::EventId> reads_behind(const graph::EventGraph& graph, const graph::Failure& failure) {
  std::vector<graph::VariableId> inputs =
      graph.terms.variables_of(std::array{graph.steps[failure.step].success, failure.address});
  if (inputs.empty()) inputs = graph.terms.variables_of({&failure.when, 1});
  std::vector<graph::EventId> reads;
  for (const graph::VariableId id : inputs)
    std::ranges::copy(graph.variables[id].events, std::back_inserter(reads));
  return reads;
}

}  // namespace

ExecutionBuilder::ExecutionBuilder(Problem& problem)
    : problem_(problem), graph_(problem.graph()), indices_(graph_.events.size() + 1) {
  const std::size_t threads = graph_.lowered->threads();
  fixed_parts_.reserve(graph_.events.size());
  first_ids_.reserve(threads + 1);
  for (const graph::Event& event : graph_.events) {
    first_ids_.resize(event.thread.value_or(ThreadId(threads)) + 1, fixed_parts_.size());
    fixed_parts_.push_back(fixed_part_of(graph_, event));
  }
  first_ids_.resize(threads + 1, fixed_parts_.size());
  mark_waiting_reads();
  for (std::size_t at = 0; at < graph_.steps.size(); ++at) {
    if (const auto kind = action_kind_of(graph_.instruction(graph_.steps[at]).operation))
      action_steps_.emplace_back(at, *kind);
  }
  execution_.layout = &graph_.lowered->layout();
  execution_.events.reserve(fixed_parts_.size());
  ids_.reserve(fixed_parts_.size());
}

void ExecutionBuilder::mark_waiting_reads() {
  for (const auto& [read, begins] : graph_.waiting_reads()) fixed_parts_[read].wait_begins = begins;
  for (const graph::Stop& stop : graph_.stops) {
    std::vector<graph::Term> cone;
    for (std::size_t id = stop.first_event; id < stop.end_event && stop.fate == Fate::Idle; ++id) {
      const graph::Event& event = graph_.events[id];
      if (!event.is_read() || !is_plain(event.label, graph_.lowered->layout().vocabulary)) continue;
      if (cone.empty()) cone = graph_.terms.cone({&stop.when, 1});
      if (std::binary_search(cone.begin(), cone.end(), event.value)) fixed_parts_[id].is_plain_poll = true;
    }
  }
}

const Execution& ExecutionBuilder::build(const graph::Solution& solution) {
  add_events(solution);
  add_relations(solution);
  add_threads(solution);
  add_actions(solution);
  add_failures(solution);
  execution_.observed.clear();
  for (const graph::Term term : graph_.observed) execution_.observed.push_back(solution.values[term]);
  return execution_;
}

void ExecutionBuilder::add_events(const graph::Solution& solution) {
  execution_.events.clear();
  ids_.clear();
  for (std::size_t id = 0; id < fixed_parts_.size(); ++id) {
    indices_[id] = ids_.size();
    const graph::Event& in_graph = graph_.events[id];
    if (!solution.is_true(in_graph.guard)) continue;
    ids_.emplace_back(id);
    Execution::Event& event = execution_.events.emplace_back(fixed_parts_[id]);
    event.address = solution.values[in_graph.address];
    event.value = solution.values[in_graph.value];
    event.fails_spuriously = solution.is_true(in_graph.spurious);
    if (event.partner) event.partner = indices_[*event.partner];
    if (event.wait_begins) event.wait_begins = indices_[*event.wait_begins];
  }
  indices_.back() = ids_.size();
}

void ExecutionBuilder::copy_running(const graph::Solution& solution, const BitMatrix& relation,
                                    BitMatrix& result) const {
  if (ids_.size() == relation.size()) {
    result = relation;
    return;
  }
  result.reset(ids_.size());
  relation.for_each([&](std::size_t from, std::size_t to) {
    if (solution.runs(from) && solution.runs(to)) result.add(indices_[from], indices_[to]);
  });
}

void ExecutionBuilder::add_relations(const graph::Solution& solution) {
  const auto both_run = [&](std::size_t from, std::size_t to) {
    return solution.runs(from) && solution.runs(to);
  };
  solution.relation(Base::ReadsFrom).for_each([&](std::size_t write, std::size_t read) {
    if (both_run(write, read)) execution_.events[indices_[read]].source = indices_[write];
  });
  copy_running(solution, solution.relation(Base::Coherence), execution_.coherence);
  copy_running(solution, solution.relation(Base::FenceOrder), execution_.fence_order);

  execution_.unsequenced.clear();
  for (const auto& [first, second] : graph_.order.unsequenced) {
    if (both_run(first, second)) execution_.unsequenced.emplace_back(indices_[first], indices_[second]);
  }
  execution_.edges.clear();
  const auto add_edge = [&](Base base, std::size_t from, std::size_t to) {
    if (from != to && both_run(from, to)) execution_.edges.push_back({base, indices_[from], indices_[to]});
  };
  for (const graph::Edge& edge : graph_.order.edges) {
    if (solution.is_true(edge.when)) add_edge(edge.base, edge.from, edge.to);
  }
  for (const auto& [read, event] : problem_.dependencies().real_in(solution))
    add_edge(Base::RealDependency, read, event);
}

void ExecutionBuilder::add_threads(const graph::Solution& solution) {
  execution_.threads.resize(graph_.lowered->threads());
  stops_.assign(execution_.threads.size(), nullptr);
  for (const graph::Stop& stop : graph_.stops) {
    if (!solution.is_true(stop.when)) continue;
    stops_[stop.thread] = &stop;
    const std::size_t end = indices_[first_ids_[stop.thread + 1]];
    Execution::Thread& thread = execution_.threads[stop.thread];
    thread = {stop.fate, indices_[first_ids_[stop.thread]], stop.repeats() ? indices_[stop.first_event] : end,
              end};
    if (stop.fate != Fate::Ended) describe_stop(solution, stop, thread);
  }
  if (std::ranges::count(stops_, nullptr) > 0)
    throw InternalError("an execution fails its second check: a thread has no end");
}

void ExecutionBuilder::describe_stop(const graph::Solution& solution, const graph::Stop& stop,
                                     Execution::Thread& thread) const {
  const std::vector<Instruction>& code = graph_.lowered->body(stop.thread).code;
  const bool is_parked_at_start =
      stop.fate == Fate::Parked && stop.place.kind == graph::ParkingPlace::Kind::Start;
  if (stop.instruction < code.size() && !is_parked_at_start) thread.place = &code[stop.instruction].origin;
  thread.repeats_nothing = stop.first_step == stop.end_step;
  thread.has_started =
      stop.fate != Fate::Preempted || std::ranges::any_of(graph_.steps, [&](const graph::Step& step) {
        return step.thread == stop.thread && graph_.is_seen_by_scheduler(step) &&
               solution.is_true(step.guard);
      });
  for (std::size_t i = 0; i < graph_.waiting.absences.size() && stop.fate == Fate::Blocked; ++i) {
    const graph::Absence& absence = graph_.waiting.absences[i];
    if (absence.step == stop.end_step - 1 && solution.is_true(absence.when))
      thread.awaited.push_back(absence.thread);
  }
  for (std::size_t id = first_ids_[stop.thread]; id < first_ids_[stop.thread + 1]; ++id) {
    const graph::Event& write = graph_.events[id];
    if (!write.is_write()) continue;
    const graph::TermNode& value = graph_.terms[write.value];
    thread.possible_writes.push_back(
        {fixed_parts_[id].origin, write.cells,
         graph_.terms.is_constant(write.value) ? std::optional(value.value) : std::nullopt,
         id >= stop.end_event});
  }
}

void ExecutionBuilder::add_actions(const graph::Solution& solution) {
  std::vector<Action>& actions = execution_.actions;
  actions.clear();
  // The step of each action.
  std::vector<std::size_t> steps;
  steps.reserve(action_steps_.size());
  for (const auto& [at, kind] : action_steps_) {
    const graph::Step& step = graph_.steps[at];
    if (!solution.is_true(step.guard)) continue;
    const graph::Stop& stop = *stops_[step.thread];
    const bool has_address = kind >= Action::Kind::Notify;
    steps.push_back(at);
    actions.push_back({kind, step.thread, &graph_.instruction(step).origin, indices_[step.first_event],
                       indices_[step.end_event], stop.first_step <= at && at < stop.end_step,
                       has_address ? solution.values[step.result] : 0});
  }
  const auto action_at = [&](std::size_t step) -> std::size_t {
    return std::ranges::lower_bound(steps, step) - steps.begin();
  };
  for (const graph::Meeting& meeting : graph_.waiting.meetings) {
    if (!solution.is_true(meeting.when)) continue;
    if (Action& barrier = actions.at(action_at(meeting.step)); barrier.repeats)
      barrier.meets.push_back(action_at(meeting.other_step));
  }
  for (const graph::Wake& wake : graph_.waiting.wakes) {
    if (solution.is_true(wake.when))
      actions.at(action_at(wake.step)).wakes.push_back(indices_[graph_.waiting.sleeps[wake.sleep].read]);
  }
}

void ExecutionBuilder::add_failures(const graph::Solution& solution) {
  execution_.failures.clear();
  for (const graph::Failure& failure : graph_.failures) {
    if (failure.kind == FailureKind::Unsupported || !solution.is_true(failure.when)) continue;
    const graph::Step& step = graph_.steps[failure.step];
    const bool is_null =
        failure.address != graph::never && solution.values[failure.address] < object_stride / 2;
    Execution::Failure& added = execution_.failures.emplace_back(
        Execution::Failure{is_null ? FailureKind::NullPointer : failure.kind, step.thread,
                           &graph_.instruction(step).origin, graph_.reason_of(failure)});
    for (const graph::EventId read : reads_behind(graph_, failure)) {
      if (solution.runs(read)) added.causes.push_back(indices_[read]);
    }
  }
}

}  // namespace fenceline::solve
