#include "graph/event_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graph/unroll.hpp"
#include "support/limits.hpp"

namespace fenceline::graph {

std::optional<Value> increment(const Terms& terms, Term written, Term old, IntType type) {
  const Term sum = terms[written].op == Op::Cast ? terms.operands(written)[0] : written;
  const TermNode& node = terms[sum];
  if ((node.op != Op::Add && node.op != Op::Subtract) || node.type.bits < type.bits ||
      terms[written].type.bits < type.bits)
    return std::nullopt;
  const std::span<const Term> parts = terms.operands(sum);
  if (parts[0] != old || !terms.is_constant(parts[1])) return std::nullopt;
  return apply(node.op, type, 0, terms[parts[1]].value);
}

std::string_view EventGraph::reason_of(const Failure& failure) const {
  const auto* const assertion = std::get_if<Assert>(&instruction(steps[failure.step]).operation);
  return failure.reason.empty() && assertion != nullptr ? assertion->reason : failure.reason;
}

bool EventGraph::is_seen_by_scheduler(const Step& step) const {
  const Operation& operation = instruction(step).operation;
  return !std::holds_alternative<Fence>(operation) && !std::holds_alternative<Assert>(operation);
}

std::map<std::size_t, std::size_t> EventGraph::waiting_reads() const {
  std::map<std::size_t, std::size_t> begins;
  for (const Stop& stop : stops) {
    for (std::size_t id = stop.first_event; id < stop.end_event; ++id) {
      if (events[id].is_read()) begins[id] = std::max<std::size_t>(begins[id], stop.first_event);
    }
  }
  for (const Sleep& sleep : waiting.sleeps) begins[sleep.read] = sleep.read;
  return begins;
}

Term EventGraph::add_variable(Variable variable, IntType type) {
  variable.term = terms.variable(VariableId(variables.size()), type);
  return variables.emplace_back(std::move(variable)).term;
}

Term EventGraph::add_free(std::optional<EventId> event) {
  return add_variable(
      {.kind = Variable::Kind::Free, .events = event ? std::vector{*event} : std::vector<EventId>{}},
      bool_type);
}

Term EventGraph::stopped(ThreadId thread, Fate fate) {
  std::vector<Term> ways;
  for (const Stop& stop : stops) {
    if (stop.thread == thread && stop.fate == fate) ways.push_back(stop.when);
  }
  return terms.any(std::move(ways));
}

Term EventGraph::any_stopped(Fate fate) {
  std::vector<Term> ways;
  for (const Stop& stop : stops) {
    if (stop.fate == fate) ways.push_back(stop.when);
  }
  return terms.any(std::move(ways));
}

Term EventGraph::complete() {
  std::vector<Term> ends;
  for (const Stop& stop : stops) {
    if (stop.fate == Fate::Ended) ends.push_back(stop.when);
  }
  return ends.size() == lowered->threads() ? terms.all(std::move(ends)) : never;
}

std::vector<Term*> EventGraph::all_terms() {
  std::vector<Term*> found;
  const auto add = [&](auto&... fields) { (found.push_back(&fields), ...); };
  for (Variable& variable : variables) add(variable.guard);
  for (Event& event : events) add(event.guard, event.address, event.value, event.writes_back, event.spurious);
  for (Step& step : steps) add(step.guard, step.result, step.success);
  for (UntrackedAccess& access : approximation.untracked) {
    if (access.read) add(*access.read);
    if (access.written) add(*access.written);
  }
  for (Failure& failure : failures) add(failure.when, failure.address);
  const auto add_conditions = [&](auto&... lists) {
    (std::ranges::for_each(lists, [&](auto& item) { add(item.when); }), ...);
  };
  add_conditions(stops, waiting.repeats, approximation.skips, waiting.wakes, waiting.meetings,
                 waiting.absences, waiting.sleeps, waiting.passages, order.edges, order.exits);
  std::ranges::for_each(assumptions, add);
  std::ranges::for_each(observed, add);
  return found;
}

void EventGraph::add_initial_writes() {
  std::vector<Value> cells;
  for (const Event& event : events) cells.insert(cells.end(), event.cells.begin(), event.cells.end());
  for (const Observable& observable : program().condition.observed) {
    if (!observable.thread) cells.push_back(observable.address);
  }
  std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  if (events.size() + cells.size() > limits::events) throw too_many_events(program(), {});
  for (const Value cell : cells) {
    const Cell& first = *program().cell_at(cell);
    const Term value = first.start == Cell::Start::Any
                           ? add_variable({.kind = Variable::Kind::Free}, first.type)
                           : terms.constant(first.initial);
    events.push_back({.label = {{Tag::Write, Tag::Initial}},
                      .address = terms.constant(cell),
                      .value = value,
                      .cells = {cell}});
  }
}

TooLarge too_many_events(const Program& program, Span span) {
  const bool launched = program.traits.is_launched;
  return TooLarge(program.source->error(
      span, fmt::format("the test has more events after unrolling than the limit of {}: {}", limits::events,
                        launched ? "shrink the launch to the few blocks and threads that show the question"
                                 : "use fewer threads, shorter loops or smaller arrays")));
}

}  // namespace fenceline::graph
