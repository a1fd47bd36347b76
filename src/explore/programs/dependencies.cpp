// A write depends on a read if its thread does without that write when the read finds another of the values
// that its cell has in the execution. Otherwise a compiler that knew those values could remove the
// dependency.

#include "explore/programs/dependencies.hpp"

#include "explore/programs/rerun.hpp"

namespace fenceline::explore {
namespace {

using Writes = std::multiset<std::pair<CellId, Value>>;

/// The writes that a thread makes after a read, if that finds another value. Each later read finds what it
/// did at that place, or else what the thread has last seen in that cell.
Writes writes_after(State& state, Slot slot, Value value) {
  const Graph& graph = state.graph;
  const Event& read = graph[slot];
  const AnyOrder any_order;
  Rerun rerun(state, any_order, false);
  rerun.take_steps([&](Slot other) { return other != slot && !has(graph.column(other, causes), slot); });
  machine::Thread& thread = rerun.threads[read.thread];
  const Stack<Slot>& steps = graph.steps(read.thread);
  std::map<CellId, Value> seen;
  for (std::size_t step = 0; step < read.step; ++step)
    seen[graph[steps[step]].cell] = graph[steps[step]].value;
  std::vector<Slot> unused(steps.begin() + read.step, steps.end());
  Writes writes;
  while (thread.steps() < 4 * steps.size() &&
         (thread.now().op < Opcode::End || thread.now().op == Opcode::Repeat)) {
    const machine::Stop stop = thread.now();
    machine::Answer answer;
    const auto same = std::ranges::find_if(unused, [&](Slot other) {
      return state.stop_of(graph[other]).site == stop.site && state.stop_of(graph[other]).cell == stop.cell;
    });
    if (same != unused.end()) {
      answer = {*same == slot ? value : graph[*same].value, *same != slot && graph[*same].fails_spuriously};
      unused.erase(same);
    } else if (stop.op == Opcode::Receive) {
      break;
    } else if (is_read(stop.op)) {
      answer.value =
          seen.contains(stop.cell)
              ? seen[stop.cell]
              : state.value_of(stop.cell, graph.write_at(stop.cell, graph.writes(stop.cell).size()));
    }
    if (is_write(stop.op)) writes.emplace(stop.cell, stop.value);
    if (is_access(stop.op)) seen[stop.cell] = is_write(stop.op) ? stop.value : answer.value;
    thread.resume(answer);
  }
  if (thread.now().ending == machine::Stop::Ending::NeedsShape) state.gaps.needs.add(rerun.process.needs());
  state.work += rerun.work();
  return writes;
}

}  // namespace

void add_real_dependencies_of_program(State& state, ExecutionBuilder& builder) {
  Execution& execution = builder.execution();
  const std::size_t size = execution.events.size();
  BitMatrix leads_to(size);
  for (std::size_t id = 0; id < size; ++id) {
    const Execution::Event& event = execution.events[id];
    if (event.source) leads_to.add(*event.source, id);
    if (event.thread && id > execution.threads[*event.thread].first_event) leads_to.add(id - 1, id);
  }
  leads_to = leads_to.closure();
  execution.edges.clear();
  for (std::size_t id = 0; id < size; ++id) {
    const Execution::Event& read = execution.events[id];
    if (!read.is_read() || !leads_to.has(id, *read.source)) continue;
    const Slot slot = builder.slot_of(id);
    const CellId cell = state.graph[slot].cell;
    std::set<Value> values = {state.value_of(cell, initial_write)};
    for (const Slot write : state.graph.writes(cell)) values.insert(state.graph[write].value);
    values.erase(read.value);
    // A message that is sent once has no other value: without it, the thread waits.
    const bool waits = state.graph[slot].op == Opcode::Receive;
    if (waits) values = {0};
    for (const Value value : values) {
      Writes others = waits ? Writes() : writes_after(state, slot, value);
      for (std::size_t later = id + 1; later < execution.threads[*read.thread].end_event; ++later) {
        const Event& write = state.graph[builder.slot_of(later)];
        if (write.is_write() && !others.extract({write.cell, write.value}))
          execution.edges.push_back({Base::RealDependency, id, later});
      }
    }
  }
}

}  // namespace fenceline::explore
