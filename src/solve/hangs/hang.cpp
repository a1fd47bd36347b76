#include "solve/hangs/hang.hpp"

#include <algorithm>

#include "solve/hangs/any_depth.hpp"
#include "solve/hangs/lockstep.hpp"
#include "solve/hangs/schedulers.hpp"
#include "solve/hangs/sleepers.hpp"

namespace fenceline::solve {
namespace {

/// Whether the model lets no two accesses of a thread change places, as sequential consistency does.
bool keeps_program_order(Solver& solver) {
  const graph::EventGraph& graph = solver.graph();
  const BitMatrix accesses = graph::members_of(graph, Tag::Read) | graph::members_of(graph, Tag::Write);
  const BitMatrix& order = solver.bounds().relations().must(Base::ProgramOrder);
  return accesses.then(order).then(accesses).within(solver.bounds().must(solver.model().ordered_chain));
}

/// How many read-side sections of the kind and domain that `wait` waits for have begun and not ended.
Term open_sections(graph::EventGraph& graph, const Event& wait) {
  graph::Terms& terms = graph.terms;
  const bool has_domain = wait.label.tags.has(Tag::SyncSrcu);
  Term count = terms.constant(0);
  for (const Event& event : graph.events) {
    const Tags tags = event.label.tags;
    const bool opens = tags.has(has_domain ? Tag::SrcuLock : Tag::RcuLock);
    if (!opens && !tags.has(has_domain ? Tag::SrcuUnlock : Tag::RcuUnlock)) continue;
    const Term counts =
        has_domain ? terms.both(event.guard, terms.equal(event.address, wait.address)) : event.guard;
    count =
        terms.select(counts, terms.apply(Op::Add, int_type, count, terms.constant(opens ? 1 : -1)), count);
  }
  return count;
}

Term grace_periods_are_held_up(graph::EventGraph& graph) {
  // The sections of SRCU cannot be counted if their accesses may be no events.
  const bool counts_srcu = graph.approximation.untracked.empty();
  std::vector<Term> needs;
  for (const Event& wait : graph.events) {
    const Tags tags = wait.label.tags;
    if (!tags.has(Tag::Fence) || !tags.has(Tag::Failed) || (tags.has(Tag::SyncSrcu) && !counts_srcu))
      continue;
    const Term is_held_up =
        graph.terms.apply(Op::Less, int_type, graph.terms.constant(0), open_sections(graph, wait));
    needs.push_back(graph.terms.implication(wait.guard, is_held_up));
  }
  return graph.terms.all(std::move(needs));
}

}  // namespace

Term hangs(Solver& solver, const Promises& promises, Aim aim) {
  graph::EventGraph& graph = solver.graph();
  std::vector<Term> stuck;
  for (const Stop& stop : graph.stops) {
    if (is_stuck(stop.fate)) stuck.push_back(stop.when);
  }
  if (stuck.empty()) return graph::never;
  solver.tighten();
  Repetition repetition(solver);
  return graph.terms.all({graph.terms.any(std::move(stuck)),
                          graph.terms.negation(graph.any_stopped(Fate::Bound)), sleepers_stay(solver),
                          repetition.is_steady(), repetition.sees_last_writes(aim),
                          keeps_promises(graph, repetition, promises.workgroups, promises.subgroups),
                          parks_for_stuck_lanes(graph, solver.deadline()), grace_periods_are_held_up(graph)});
}

graph::Unrolling HangSearch::unrolling_for(const Promises& promises, int wakeups) {
  Solver& solver = original_.solver();
  const graph::EventGraph& graph = solver.graph();
  graph::Unrolling unrolling = original_.unrolling();
  const bool cycles = !original_.reaches_no_bound() || original_.leaves_out_repeats();
  if (cycles) unrolling.extra_fates.insert(Fate::Cycle);
  // A thread is passed over only while another loops, and a lane is parked only while another is stuck.
  const bool can_loop = cycles || graph.has_stop(Fate::Idle);
  if (can_loop && (promises.workgroups != Scheduler::Fair || promises.subgroups != Scheduler::Fair))
    unrolling.extra_fates.insert(Fate::Preempted);
  const graph::Waiting& waiting = graph.waiting;
  if (promises.lockstep &&
      (can_loop || !waiting.meetings.empty() || !waiting.absences.empty() || !waiting.sleeps.empty()))
    unrolling.extra_fates.insert(Fate::Parked);
  if (wakeups == 0) return unrolling;
  using Ordered = graph::Wakeups::Ordered;
  unrolling.wakeups = {wakeups, keeps_program_order(solver) ? Ordered::All : Ordered::SeqCst};
  unrolling.depths.idle_iterations = wakeups;
  // An idle iteration that slept may have used up a notification.
  for (const Stop& stop : graph.stops) {
    if (stop.fate != Fate::Asleep) continue;
    for (const auto& [loop, iteration] : stop.iterations) unrolling.depths.go_on_after_idle.insert(loop);
  }
  return unrolling;
}

Deepening& HangSearch::deepening_for(const Promises& promises, int wakeups) {
  graph::Unrolling unrolling = unrolling_for(promises, wakeups);
  if (unrolling.extra_fates.empty() && wakeups == 0) return original_;
  return deepenings_.try_emplace({unrolling.extra_fates, wakeups}, original_, unrolling).first->second;
}

Verdict HangSearch::unknown(std::string why) {
  why_unknown_ = std::move(why);
  return Verdict::Unknown;
}

Verdict HangSearch::decide(const Promises& promises, const Report& report) {
  const int most = most_wakeups(original_.solver().graph());
  // A notification can be wasted on a sleeper that goes back to sleep. Allow more wake-ups for each wait,
  // until no thread can be woken that often.
  for (int wakeups = std::min(most, 2);; ++wakeups) {
    Deepening& deepening = deepening_for(promises, wakeups);
    const Verdict verdict = search(deepening, promises, report);
    if (verdict != Verdict::No) return verdict;
    if (most > 0 && original_.leaves_out_repeats())
      return unknown("a loop that can repeat for ever may use up any number of notifications");
    Solver& solver = deepening.solver();
    if (wakeups == most ||
        !solver.find(solver.terms().both(is_woken_often(solver.graph(), wakeups), wakes_are_due(solver))))
      return verdict;
  }
}

Verdict HangSearch::search(Deepening& deepening, const Promises& promises, const Report& report) {
  bool found = false;
  // An extra fate only stops a thread early, which lets no other thread get further. So depths that cover the
  // original's loops cover this variation's too, unless it goes on after more idle iterations.
  const bool covered = original_.reaches_no_bound() && deepening.unrolling().depths.go_on_after_idle ==
                                                           original_.unrolling().depths.go_on_after_idle;
  deepening.run([&](Solver& solver) {
    const auto solution = context_.find(solver, hangs(solver, promises));
    if (solution) report(solver.execution_of(*solution));
    found = solution.has_value();
    return found || covered || !original_.reaches_no_bound();
  });
  if (found) return Verdict::Yes;
  if (!covered && !deepening.reaches_no_bound())
    return unknown(original_.reaches_no_bound() ? deepening.why_incomplete() : original_.why_incomplete());
  const bool may_starve = original_.leaves_out_repeats() &&
                          deepening.solver().find(hangs(deepening.solver(), promises, Aim::Proof));
  if (original_.is_complete() && !may_starve) return Verdict::No;
  if (ends_at_any_depth(context_, deepening, promises)) return Verdict::No;
  return unknown(
      may_starve
          ? "threads may keep changing memory for ever, and no hang was found among them, nor ruled out"
          : original_.why_incomplete());
}

}  // namespace fenceline::solve
