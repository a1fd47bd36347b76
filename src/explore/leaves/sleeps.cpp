#include "explore/leaves/sleeps.hpp"

namespace fenceline::explore {
namespace {

bool has_slept_in_its_loop(const machine::Stop& stop) { return stop.sleeps > stop.earlier_sleeps; }

/// The writes to a cell in the iteration that a thread repeats.
std::vector<const Event*> repeated_writes_to(const State& state, std::size_t thread, CellId cell) {
  std::vector<const Event*> writes;
  const machine::Thread& running = state.threads[thread];
  if (running.now().op != Opcode::Repeat) return writes;
  for (std::size_t step = running.now().since; step < running.steps(); ++step) {
    const Event& event = state.graph[state.graph.steps(thread)[step]];
    if (is_write(event.op) && event.cell == cell) writes.push_back(&event);
  }
  return writes;
}

/// Whether the thread sleeps between one of those writes and the next. The first follows the last.
bool sleeps_after(const State& state, std::span<const Event* const> writes, std::size_t index) {
  const auto sleeps_before = [&](std::size_t which) { return state.stop_of(*writes[which]).sleeps; };
  if (index + 1 < writes.size()) return sleeps_before(index + 1) > sleeps_before(index);
  const machine::Stop& end = state.threads[writes[index]->thread].now();
  return end.sleeps > sleeps_before(index) || sleeps_before(0) > end.earlier_sleeps;
}

}  // namespace

bool is_let_in_by_a_sleep(const State& state, const Event& access) {
  // A waiter that sleeps itself may miss each chance. One that has repeated may be in an endless loop of its
  // own, and the search cannot stop two threads where both hold one lock.
  const machine::Stop& waiter = state.threads[access.thread].now();
  if (!state.process || !is_read(access.op) || waiter.op != Opcode::Idle || has_slept_in_its_loop(waiter) ||
      waiter.repeats > 0)
    return false;
  const Value seen = state.value_of(access.cell, access.anchor);
  bool is_passing = false;
  for (std::size_t thread = 0; thread < state.threads.size(); ++thread) {
    const std::vector<const Event*> writes = repeated_writes_to(state, thread, access.cell);
    for (std::size_t index = 0; index < writes.size(); ++index) {
      if (!state.same_bits(access.cell, writes[index]->value, seen)) continue;
      if (!has_slept_in_its_loop(state.threads[thread].now()) || sleeps_after(state, writes, index))
        return false;
      is_passing = true;
    }
  }
  return is_passing;
}

}  // namespace fenceline::explore
