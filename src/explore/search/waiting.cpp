// Call an execution settled if each idle thread has read the last writes. Final states and hangs are settled.
// Whatever else has gone wrong can be continued to a settled execution: run each idle iteration again, last
// of all, until it either ends its loop or is idle on the last writes. So the search can drop any node that
// has no settled execution below it.
//
// That loses the faults of the stale iterations themselves. So one that has failed, or that makes a plain
// access that could race, is kept. The atomic accesses of the others are recorded. If some plain access turns
// out to share their cell, the search is made again with that cell watched.
//
// A compare-exchange that confirms an earlier read, and has failed, could still succeed if the old value came
// back. The search assumes that it never does, and is made again if it sees that happen. It is sure to see
// it: the first such write can be put off until all other threads have settled, and the way to that graph
// relies on no false assumption.

#include "explore/search/waiting.hpp"

#include "explore/search/sinking.hpp"

namespace fenceline::explore {
namespace {

std::span<const Slot> idle_iteration(const State& state, std::size_t thread) {
  const Stack<Slot>& steps = state.graph.steps(thread);
  return {steps.begin() + state.threads[thread].now().since, steps.end()};
}

/// For a real program, whose code does not tell.
bool is_among(const HashSet& known, const Gaps::Assumption& assumption, std::uint32_t site) {
  if (!known.has(site)) assumption.relied_on.add(site);
  return known.has(site);
}

/// Whether the iteration of a real program makes accesses that another thread can conflict with, that the
/// graph does not show, and that another iteration from the same state need not make.
bool is_exposed(const State& state, std::size_t thread) {
  if (!state.process) return false;
  const bool has_written = std::ranges::any_of(idle_iteration(state, thread),
                                               [&](Slot slot) { return state.graph[slot].is_write(); });
  const auto is_hazard = [&](std::uint32_t hash) {
    return is_among(state.plan.hazards, state.gaps.hazards, hash);
  };
  return std::ranges::any_of(
      state.process->exposures_after(thread, state.threads[thread].now().since, has_written), is_hazard);
}

bool may_be_repeated(const State& state, Slot write) {
  if (write == initial_write || write == future_write || state.plan.expects_repeats_to_end) return false;
  if (state.process)
    return is_among(state.plan.repeated_writes, state.gaps.repeated_writes,
                    state.stop_of(state.graph[write]).site);
  return state.threads[state.graph[write].thread].may_be_repeated(state.graph[write].step);
}

/// Whether a waiter may miss it for ever.
bool may_be_missed(const State& state, Slot write) {
  return may_be_repeated(state, write) &&
         (!state.process || is_among(state.plan.repeated_writes, state.gaps.repeated_writes,
                                     as_missed(state.stop_of(state.graph[write]).site)));
}

bool may_assume(const State& state, CellId cell, Assumptions assumption) {
  return state.plan.reductions.confirming &&
         (state.plan.refuted.empty() || (state.plan.refuted[cell] & assumption) == 0);
}

bool reads_the_only_write(const State& state, const Event& read) {
  return read.anchor > future_write && state.graph.writes(read.cell).size() == 1 &&
         may_assume(state, read.cell, is_written_once);
}

/// Whether the thread would do something else only for a value that the cell has had.
bool waits_for_an_old_value(const State& state, Slot slot) {
  const Event& read = state.graph[slot];
  const Value wanted = state.stop_of(read).value;
  if (!state.site_of(read).is_only_compared || read.value == wanted ||
      !may_assume(state, read.cell, never_recurs))
    return false;
  for (std::size_t rank = state.graph.rank(slot); rank-- > 0;) {
    if (state.same_bits(read.cell, state.value_of(read.cell, state.graph.write_at(read.cell, rank)), wanted))
      return true;
  }
  return false;
}

bool is_plain(const State& state, const Event& access) {
  return state.plan.looks_for_races && !state.subject.code.labels[access.label].tags.has(Tag::Atomic);
}

/// Whether the iteration is worth finding, though it is stale.
bool is_of_interest(const State& state, std::size_t thread) {
  const machine::Thread& running = state.threads[thread];
  // Its first instructions come before its first step, and may have failed too.
  const std::size_t since = running.now().since;
  if (running.now().is_refused || is_exposed(state, thread) ||
      running.now().failures != (since == 0 ? 0 : running.stop(since - 1).failures))
    return true;
  const std::span<const Slot> iteration = idle_iteration(state, thread);
  return std::ranges::any_of(iteration, [&](Slot slot) {
    const Event& event = state.graph[slot];
    if (!event.is_access()) return event.kind == Event::Kind::Untracked;
    // The newest event has not been looked at for races yet.
    if (is_plain(state, event) &&
        (slot == iteration.back() || !event.is_read() || !reads_the_only_write(state, event)))
      return true;
    if (event.suspicions != 0 ||
        (!state.plan.watched_cells.empty() && state.plan.watched_cells.contains(event.cell)))
      return true;
    // A read of a repeat's write counts towards the repeats that are noticed.
    const Event& source = state.graph[event.anchor];
    return event.is_read() && source.thread != thread && may_be_repeated(state, event.anchor) &&
           !state.stop_of(source).writes_back && !waits_with_one_read(state, thread);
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
  return event.thread != reader && may_sink(state, event) &&
         !state.graph.is_read_by_another_thread(write, state.pinned());
}

/// Whether the read is not part of any settled execution below this node.
bool is_stale_for_good(const State& state, Slot slot) {
  const Event& read = state.graph[slot];
  if (read.fails_spuriously) return true;
  const Stack<Slot>& writes = state.graph.writes(read.cell);
  for (std::size_t later = state.graph.rank(slot); later < writes.size(); ++later) {
    const Slot write = writes[later];
    if (state.is_pinned(write) && !state.same_bits(read.cell, state.graph[write].value, read.value) &&
        !may_be_missed(state, write) &&
        !(state.plan.keeps_stale_waits && may_be_withheld(state, write, read.thread)))
      return true;
  }
  return false;
}

/// A thread wakes only if one of its reads gets a new source. This finds the last read of the iteration that
/// never will, nor will be taken out; so neither will any before it. The later ones must be such that, if the
/// assumptions about their cells are true, they get no source that wakes the thread.
std::optional<std::size_t> last_fixed_read(const State& state, std::span<const Slot> iteration) {
  bool is_last = true;
  for (std::size_t index = iteration.size(); index-- > 0;) {
    const Slot slot = iteration[index];
    const Event& event = state.graph[slot];
    if (event.op == Opcode::Choose || event.kind == Event::Kind::Untracked) break;
    if (!event.is_read()) continue;
    if (state.is_pinned(slot) || has_pinned_successor(state, slot)) return index;
    if (!reads_the_only_write(state, event) && !(is_last && waits_for_an_old_value(state, slot))) break;
    is_last = false;
  }
  return std::nullopt;
}

/// Whether the events of other threads between two of one thread, in the order, are all pinned.
bool can_stay_alone(const State& state, Slot first, Slot last) {
  std::size_t position = state.order.size() - 1;
  while (state.order[position] != last) --position;
  for (; state.order[position] != first; --position) {
    const Slot slot = state.order[position];
    if (state.graph[slot].thread != state.graph[first].thread && !state.is_pinned(slot)) return false;
  }
  return true;
}

}  // namespace

void check_assumptions(State& state, Slot slot) {
  const Event& write = state.graph[slot];
  const Stack<Slot>& writes = state.graph.writes(write.cell);
  Assumptions& refuted = state.gaps.cells[write.cell].refuted;
  if (writes.size() > 1) refuted |= is_written_once;
  if ((refuted & never_recurs) != 0) return;
  const auto is_alike = [&](Slot other) {
    return other != slot && state.same_bits(write.cell, state.value_of(write.cell, other), write.value);
  };
  if (is_alike(initial_write) || std::ranges::any_of(writes, is_alike)) refuted |= never_recurs;
}

bool waits_with_one_read(const State& state, std::size_t thread) {
  return std::ranges::count_if(idle_iteration(state, thread),
                               [&](Slot slot) { return is_access(state.graph[slot].op); }) == 1;
}

bool goes_round_again(const State& state, std::size_t thread) {
  const machine::Thread& running = state.threads[thread];
  const Plan& plan = state.plan;
  if (running.now().op == Opcode::Repeat)
    return running.now().repeats < plan.limits.repeats || running.now().awaits_leap;
  const bool is_wanted = plan.continues_every_loop || is_exposed(state, thread);
  if (!is_wanted && plan.continued_cells.empty()) return false;
  for (std::size_t step = 0; step < running.steps(); ++step) {
    const machine::Stop& stop = running.stop(step);
    if (stop.op == Opcode::Idle && stop.at == running.now().at && stop.site == running.now().site)
      return false;
  }
  return is_wanted || std::ranges::any_of(idle_iteration(state, thread), [&](Slot slot) {
           return plan.continued_cells.contains(state.graph[slot].cell);
         });
}

bool waits_in_vain(State& state, std::size_t thread) {
  const std::span<const Slot> iteration = idle_iteration(state, thread);
  const std::optional<std::size_t> fixed = last_fixed_read(state, iteration);
  if (!fixed || goes_round_again(state, thread)) return false;
  const std::span<const Slot> rest = iteration.subspan(*fixed + 1);
  const auto is_read = [&](Slot slot) { return state.graph[slot].is_read(); };
  const bool has_write = std::ranges::any_of(rest, [&](Slot slot) { return state.graph[slot].is_write(); });
  if (std::ranges::any_of(rest, is_read) &&
      (has_write || !can_stay_alone(state, iteration[*fixed], rest.back())))
    return false;
  for (const Slot slot : rest) {
    const Event& read = state.graph[slot];
    if (read.is_read())
      state.gaps.cells[read.cell].relied_on |=
          reads_the_only_write(state, read) ? is_written_once : never_recurs;
  }
  // No write will have that read as a cause, so no read before it gets a new source either.
  if (!has_write) state.pin_all_up_to(iteration[*fixed]);
  const auto is_stale = [&](Slot slot) { return is_read(slot) && is_stale_for_good(state, slot); };
  if (std::ranges::none_of(iteration.first(*fixed + 1), is_stale) || is_of_interest(state, thread))
    return false;
  note_idle_accesses(state, thread, true);
  return true;
}

void note_idle_accesses(State& state, std::size_t thread, bool is_pruned) {
  const Subject& subject = state.subject;
  state.gaps.has_idled = true;
  if (state.process && state.plan.keeps_stale_waits) note_sinking_writes(state, thread);
  for (const Slot slot : idle_iteration(state, thread)) {
    const Event& event = state.graph[slot];
    if (!event.is_access()) continue;
    CellUse& use = state.gaps.cells[event.cell];
    use.idle_labels |= Labels{1} << event.label;
    if (is_pruned && is_plain(state, event)) use.relied_on |= is_written_once;
    if (is_pruned && !is_plain(state, event)) use.pruned_labels |= Labels{1} << event.label;
    if (event.is_write()) state.gaps.has_written_back = true;
    if (subject.has_lives && subject.owners[subject.object_of(event.cell)].value_or(thread) != thread)
      use.is_polled_local = true;
  }
}

bool may_sink(const State& state, const Event& write) {
  if (state.process)
    return is_among(state.plan.sinking_writes, state.gaps.sinking_writes, state.stop_of(write).site);
  const machine::Thread& thread = state.threads[write.thread];
  const machine::Function& function = thread.function();
  const machine::Stop& stop = thread.stop(write.step);
  const auto waits_there = [&](const machine::Loop& loop) {
    return loop.can_always_wait() && loop.contains(stop.at);
  };
  if (write.finishes_update() && (stop.writes_back || std::ranges::any_of(function.loops, waits_there)))
    return false;
  const auto lies_ahead = [&](const machine::Loop& loop) { return loop.end > stop.at; };
  return state.subject.has_waits || std::ranges::any_of(function.loops, lies_ahead);
}

}  // namespace fenceline::explore
