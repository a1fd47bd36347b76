#include "explore/leaves/execution_builder.hpp"

#include "explore/programs/witness.hpp"
#include "explore/search/barriers.hpp"
#include "machine/arithmetic.hpp"

namespace fenceline::explore {

ExecutionBuilder::ExecutionBuilder(const State& state)
    : state_(state),
      graph_(state.graph),
      subject_(state.subject),
      index_of_slot_(graph_.blocks() * slots_in_a_block),
      watcher_([this](std::size_t at, std::span<const Value> registers) { watch(at, registers); }) {
  execution_.layout = &subject_.layout();
  execution_.threads.resize(state.threads.size());
  execution_.observed.resize(subject_.layout().observed.size());
}

const std::vector<bool>& ExecutionBuilder::slice(std::size_t thread, std::size_t at) {
  const std::size_t function = subject_.code.threads[thread].function;
  const auto [known, is_new] = slices_.try_emplace({function, at});
  if (is_new)
    known->second =
        influences_.try_emplace(function, subject_.code.functions[function]).first->second.slice(at);
  return known->second;
}

Execution& ExecutionBuilder::build(const Request& request) {
  replays_.reserve(state_.threads.size());
  while (!state_.process && replays_.size() < state_.threads.size())
    replays_.emplace_back(subject_.code, replays_.size());
  execution_.events.clear();
  execution_.unsequenced.clear();
  execution_.edges.clear();
  execution_.actions.clear();
  execution_.failures.clear();
  slots_.clear();
  refusal_.reset();
  marks_only_sure_waits_ = request.marks_only_sure_waits;
  for (std::size_t thread = 0; thread < state_.threads.size(); ++thread) {
    const machine::Stop& stop = state_.threads[thread].now();
    const bool is_idle = stop.op == Opcode::Idle && state_.is_halted[thread] == 0;
    const bool may_cycle = !request.repeated_from.empty() && (is_idle || stop.op == Opcode::Repeat);
    // The reads behind a failure are found as dependencies are.
    tracks_dependencies_ = request.wants_dependencies || stop.failures > 0;
    const std::size_t edges = execution_.edges.size();
    const std::size_t repeated_from = may_cycle ? request.repeated_from[thread]
                                      : is_idle ? stop.since
                                                : SIZE_MAX;
    state_.process ? add_events(thread, repeated_from) : replay(thread, repeated_from);
    if (!request.wants_dependencies) execution_.edges.resize(edges);
    describe_stop(thread, may_cycle);
  }
  add_initial_writes();
  add_links();
  add_coherence();
  if (state_.process) lay_out_program(state_, *this);
  return execution_;
}

/// Of a thread of a real program.
void ExecutionBuilder::add_events(std::size_t thread, std::size_t repeated_from) {
  thread_ = thread;
  repeated_from_ = repeated_from;
  Execution::Thread& result = execution_.threads[thread];
  result = {.first_event = execution_.events.size(), .first_repeated = SIZE_MAX};
  for (const Slot slot : graph_.steps(thread)) {
    if (graph_[slot].step == repeated_from) result.first_repeated = execution_.events.size();
    if (graph_[slot].is_visible())
      add_event(slot, state_.threads[thread].instruction(state_.stop_of(graph_[slot])));
  }
  result.end_event = execution_.events.size();
  result.first_repeated = std::min(result.first_repeated, result.end_event);
}

std::vector<CellId> ExecutionBuilder::cells() const {
  std::vector<CellId> all;
  all.reserve(initial_writes_.size());
  for (const auto& [cell, index] : initial_writes_) all.push_back(cell);
  return all;
}

void ExecutionBuilder::describe_stop(std::size_t thread, bool may_cycle) {
  const machine::Thread& running = state_.threads[thread];
  const machine::Stop& stop = running.now();
  Execution::Thread& result = execution_.threads[thread];
  if (stop.op == Opcode::Repeat || stop.op == Opcode::Bound) {
    result.fate = may_cycle ? Fate::Cycle : Fate::Bound;
  } else if (state_.is_halted[thread] != 0) {
    result.fate = Fate::Preempted;
  } else if (stop.op == Opcode::Idle) {
    result.fate = repeated_from_ == stop.since ? Fate::Idle : Fate::Cycle;
  } else if (stop.has_quit()) {
    result.fate = Fate::Quit;
  } else if (stop.op != Opcode::End && !is_unstarted(state_, thread)) {
    result.fate = stop.op == Opcode::Asleep ? Fate::Asleep : Fate::Blocked;
  }
  result.has_started = result.has_started || result.fate != Fate::Preempted;
  if (result.fate == Fate::Ended) return;
  result.place = running.function().sites[stop.at].origin;
  result.repeats_nothing = repeated_from_ >= running.steps();
  if (state_.process) return;
  if (result.fate == Fate::Blocked) result.awaited = threads_missing(state_, graph_.steps(thread).back());
  add_possible_writes(thread);
}

void ExecutionBuilder::add_possible_writes(std::size_t thread) {
  const machine::Thread& running = state_.threads[thread];
  const machine::Function& function = running.function();
  const machine::Constants& known = constants_.try_emplace(thread, subject_.code, thread).first->second;
  std::vector<bool> is_ahead = instructions_after(function, running.now().at);
  for (std::size_t step = repeated_from_; step < running.steps(); ++step)
    is_ahead[running.stop(step).at] = false;
  for (std::size_t at = 0; at < function.code.size(); ++at) {
    const machine::Instruction& write = function.code[at];
    if (is_write(write.op))
      execution_.threads[thread].possible_writes.push_back(
          {function.sites[at].origin, known.cells(write.a), known.value(write.b), is_ahead[at]});
  }
}

void ExecutionBuilder::add_initial_writes() {
  const machine::Memory& memory = subject_.code.memory;
  initial_writes_.clear();
  for (const Slot slot : slots_) {
    if (is_access(graph_[slot].op)) initial_writes_.emplace_back(graph_[slot].cell, 0);
  }
  for (const TestLayout::Observed& observed : subject_.layout().observed) {
    if (!observed.thread) initial_writes_.emplace_back(memory.find(observed.address), 0);
  }
  std::ranges::sort(initial_writes_);
  initial_writes_.erase(std::unique(initial_writes_.begin(), initial_writes_.end()), initial_writes_.end());
  for (auto& [cell, index] : initial_writes_) {
    index = execution_.events.size();
    execution_.events.push_back({.kind = Execution::Event::Kind::Write,
                                 .label = {{Tag::Write, Tag::Initial}},
                                 .address = memory.address(cell),
                                 .type = memory.cell(cell).type,
                                 .value = memory.cell(cell).initial});
  }
}

/// Adds `rf`, `syncbar`, `syncwait`, and what program order leaves out.
void ExecutionBuilder::add_links() {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const Slot slot = slots_[index];
    const Event& event = graph_[slot];
    if (event.is_read()) {
      execution_.events[index].source =
          event.anchor != initial_write
              ? index_of_slot_[event.anchor]
              : std::ranges::lower_bound(initial_writes_, std::pair(event.cell, std::size_t{0}))->second;
    }
    for (std::size_t earlier = execution_.threads[event.thread].first_event;
         event.is_unsequenced && earlier < index; ++earlier) {
      if (graph_[slots_[earlier]].is_visible() && !has(graph_.column(slot, program_order), slots_[earlier]))
        execution_.unsequenced.emplace_back(earlier, index);
    }
    const Stack<Slot>& steps = graph_.steps(event.thread);
    if (event.op != Opcode::Arrive || event.step + 1 == steps.size() ||
        graph_[steps[event.step + 1]].op != Opcode::Depart)
      continue;
    for (const Slot other : arrivals_meeting(state_, slot))
      execution_.edges.push_back({Base::Barrier, index_of_slot_[other], index});
    if (subject_.task.model.uses(Base::Awaited)) add_awaited_exits(slot, index);
  }
}

/// Puts all that follows a barrier after the threads that have let it open by ending.
void ExecutionBuilder::add_awaited_exits(Slot arrival, std::size_t index) {
  for (const ThreadId thread : threads_exited(state_, arrival)) {
    const Execution::Thread& exited = execution_.threads[thread];
    for (std::size_t from = exited.first_event; from < exited.end_event; ++from) {
      for (std::size_t to = index + 1; to < execution_.threads[graph_[arrival].thread].end_event; ++to)
        execution_.edges.push_back({Base::Awaited, from, to});
    }
  }
}

void ExecutionBuilder::add_coherence() {
  execution_.coherence.reset(execution_.events.size());
  execution_.fence_order.reset(execution_.events.size());
  for (const auto& [cell, initial] : initial_writes_) {
    writes_.assign(1, initial);
    for (const Slot write : graph_.writes(cell)) writes_.push_back(index_of_slot_[write]);
    if (state_.gaps.cells[cell].commuted != 0) add_commuted_updates(cell);
    for (std::size_t later = writes_.size(); later-- > 1;) {
      execution_.coherence.add_row(writes_[later - 1], execution_.coherence, writes_[later]);
      execution_.coherence.add(writes_[later - 1], writes_[later]);
    }
    const Execution::Event& last = execution_.events[writes_.back()];
    for (std::size_t i = 0; i < execution_.observed.size(); ++i) {
      const TestLayout::Observed& observed = subject_.layout().observed[i];
      if (!observed.thread && observed.address == last.address)
        execution_.observed[i] = wrap(last.value, observed.type);
    }
  }
}

/// They go into coherence in the order in which they were added, which respects their causes.
void ExecutionBuilder::add_commuted_updates(CellId cell) {
  for (const Slot slot : state_.order) {
    const Event& event = graph_[slot];
    if (event.kind != Event::Kind::Untracked || event.cell != cell || !event.finishes_update()) continue;
    Execution::Event& write = execution_.events[index_of_slot_[slot]];
    Execution::Event& read = execution_.events[index_of_slot_[slot] - 1];
    const Opcode op = state_.site_of(graph_[slots_[index_of_slot_[slot] - 1]]).commutes_as.value();
    read.source = writes_.back();
    read.value = wrap(execution_.events[writes_.back()].value, read.type);
    write.value = machine::compute(op, write.type, read.value, event.value);
    writes_.push_back(index_of_slot_[slot]);
  }
}

}  // namespace fenceline::explore
