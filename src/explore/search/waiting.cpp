// Call an execution settled if each idle thread has read the last writes. Final states and hangs are settled.
// Whatever else has gone wrong can be continued to a settled execution: run each idle iteration again, last of
// all, until it either ends its loop or is idle on the last writes. So the search can drop any node that has no
// settled execution below it.
//
// That loses the faults of the stale iterations themselves. So one that has failed, or that makes a plain
// access, is kept. The atomic accesses of the others are recorded. If some plain access turns out to share their
// cell, the search is made again with that cell watched.

#include "explore/search/waiting.hpp"

namespace fenceline::explore {
namespace {

std::span<const Slot> idle_iteration(const State& state, std::size_t thread) {
  const Stack<Slot>& steps = state.graph.steps(thread);
  return {steps.begin() + state.threads[thread].now().since, steps.end()};
}

bool may_be_repeated(const State& state, Slot write) {
  if (write == initial_write || write == future_write) return false;
  return state.threads[state.graph[write].thread].may_be_repeated(state.graph[write].step);
}

/// Whether the iteration is worth finding, though it is stale.
bool is_of_interest(const State& state, std::size_t thread) {
  const machine::Thread& running = state.threads[thread];
  // Its first instructions come before its first step, and may have failed too.
  const std::size_t since = running.now().since;
  if (running.now().is_refused || running.now().failures != (since == 0 ? 0 : running.stop(since - 1).failures)) return true;
  return std::ranges::any_of(idle_iteration(state, thread), [&](Slot slot) {
    const Event& event = state.graph[slot];
    if (!event.is_access()) return event.kind == Event::Kind::Untracked;
    const bool may_race = state.plan.looks_for_races && !state.subject.code.labels[event.label].tags.has(Tag::Atomic);
    // A read of a repeat's write counts towards the repeats that are noticed.
    return may_race || (event.suspicions & suspects_failure) != 0 ||
           (!state.plan.watched_cells.empty() && state.plan.watched_cells.contains(event.cell)) ||
           (event.is_read() && state.graph[event.anchor].thread != thread && may_be_repeated(state, event.anchor) &&
            !state.stop_of(state.graph[event.anchor]).writes_back);
  });
}

bool has_pinned_successor(const State& state, Slot read) {
  const Stack<Slot>& writes = state.graph.writes(state.graph[read].cell);
  for (std::size_t later = state.graph.rank(read); later < writes.size(); ++later) {
    if (state.is_pinned(writes[later])) return true;
  }
  return false;
}

bool may_be_withheld(const State& state, Slot write, std::size_t reader) {
  const Event& event = state.graph[write];
  if (event.thread == reader || !may_sink(state, event)) return false;
  bool is_read_by_another = false;
  for_each_common(state.graph.at_cell(event.cell), state.pinned(), [&](Slot slot) {
    const Event& other = state.graph[slot];
    is_read_by_another = is_read_by_another || (other.anchor == write && other.thread != event.thread);
  });
  return !is_read_by_another;
}

/// Whether the read is not part of any settled execution below this node.
bool is_stale_for_good(const State& state, Slot slot) {
  const Event& read = state.graph[slot];
  if (read.fails_spuriously) return true;
  const Stack<Slot>& writes = state.graph.writes(read.cell);
  for (std::size_t later = state.graph.rank(slot); later < writes.size(); ++later) {
    const Slot write = writes[later];
    if (state.is_pinned(write) && state.graph[write].value != state.value_of(read.cell, read.anchor) &&
        !may_be_repeated(state, write) && !(state.plan.keeps_stale_waits && may_be_withheld(state, write, read.thread)))
      return true;
  }
  return false;
}

}  // namespace

bool goes_round_again(const State& state, std::size_t thread) {
  const machine::Thread& running = state.threads[thread];
  const Plan& plan = state.plan;
  if (running.now().op == Opcode::Repeat) return running.now().repeats < plan.repeats;
  if (!plan.continues_every_loop && plan.continued_cells.empty()) return false;
  for (std::size_t step = 0; step < running.steps(); ++step) {
    if (running.stop(step).op == Opcode::Idle && running.stop(step).at == running.now().at) return false;
  }
  return plan.continues_every_loop || std::ranges::any_of(idle_iteration(state, thread), [&](Slot slot) {
           return plan.continued_cells.contains(state.graph[slot].cell);
         });
}

bool waits_in_vain(State& state, std::size_t thread) {
  const std::span<const Slot> iteration = idle_iteration(state, thread);
  std::size_t count = iteration.size();
  while (count > 0 && !state.graph[iteration[count - 1]].is_read() && state.graph[iteration[count - 1]].op != Opcode::Choose) --count;
  if (count == 0 || !state.graph[iteration[count - 1]].is_read()) return false;
  // The thread wakes only if some read gets a new source, which takes the last read out or changes it.
  const Slot last_read = iteration[count - 1];
  if (!state.is_pinned(last_read) && !has_pinned_successor(state, last_read)) return false;
  if (goes_round_again(state, thread)) return false;
  // No write will have that read as a cause, so no read before it gets a new source either.
  if (count == iteration.size()) state.pin_all_up_to(last_read);
  const auto is_stale = [&](Slot slot) { return state.graph[slot].is_read() && is_stale_for_good(state, slot); };
  if (std::ranges::none_of(iteration, is_stale) || is_of_interest(state, thread)) return false;
  note_idle_accesses(state, thread, true);
  return true;
}

void note_idle_accesses(State& state, std::size_t thread, bool is_pruned) {
  const Subject& subject = state.subject;
  state.gaps.has_idled = true;
  for (const Slot slot : idle_iteration(state, thread)) {
    const Event& event = state.graph[slot];
    if (!event.is_access()) continue;
    CellUse& use = state.gaps.cells[event.cell];
    use.idle_labels |= Labels{1} << event.label;
    use.pruned_labels |= Labels{is_pruned} << event.label;
    if (event.is_write()) state.gaps.has_written_back = true;
    if (subject.has_lives && subject.owners[subject.object_of(event.cell)].value_or(thread) != thread)
      use.is_polled_local = true;
  }
}

bool may_sink(const State& state, const Event& write) {
  const machine::Thread& thread = state.threads[write.thread];
  const machine::Function& function = thread.function();
  const machine::Stop& stop = thread.stop(write.step);
  const auto waits_there = [&](const machine::Loop& loop) { return loop.can_wait() && loop.contains(stop.at); };
  if (write.finishes_update() && (stop.writes_back || std::ranges::any_of(function.loops, waits_there))) return false;
  const auto lies_ahead = [&](const machine::Loop& loop) { return loop.end > stop.at; };
  return state.subject.has_waits || std::ranges::any_of(function.loops, lies_ahead);
}

}  // namespace fenceline::explore
