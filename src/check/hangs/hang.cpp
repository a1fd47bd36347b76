#include "check/hangs/hang.hpp"

#include <algorithm>

#include "check/hangs/blurring.hpp"
#include "check/hangs/lockstep.hpp"
#include "check/hangs/schedulers.hpp"
#include "check/hangs/sleepers.hpp"

namespace fenceline::checks {
namespace {

bool has_stop(const graph::EventGraph& graph, Stop::Kind kind) {
  return std::ranges::find(graph.stops, kind, &Stop::kind) != graph.stops.end();
}

/// Whether the model lets no two accesses of a thread change places, as sequential consistency does.
bool keeps_program_order(Solver& solver) {
  const graph::EventGraph& graph = solver.graph();
  const BitMatrix accesses = graph::members_of(graph, Tag::Read) | graph::members_of(graph, Tag::Write);
  const BitMatrix& order = solver.bounds().relations().must(Base::ProgramOrder);
  return accesses.then(order).then(accesses).within(solver.bounds().must(solver.model().ordered_chain));
}

/// Whether some `outer` group has threads in different `inner` groups. With no `inner`, whether it has two
/// threads.
bool is_divided(const LoweredProgram& lowered, Scope outer, std::optional<Scope> inner) {
  std::map<int, ThreadId> first;
  for (std::size_t index = 0; index < lowered.threads(); ++index) {
    const ThreadId thread(index);
    const ThreadId other = first.try_emplace(lowered.group(thread, outer), thread).first->second;
    if (other != thread && (!inner || !lowered.together(thread, other, *inner))) return true;
  }
  return false;
}

}  // namespace

Term hangs(Solver& solver, const Promises& promises, Aim aim) {
  graph::EventGraph& graph = solver.graph();
  std::vector<Term> stuck;
  for (const Stop& stop : graph.stops) {
    if (stop.repeats() || stop.kind == Stop::Kind::Blocked || stop.kind == Stop::Kind::Asleep)
      stuck.push_back(stop.when);
  }
  if (stuck.empty()) return graph::never;
  solver.tighten();
  Repetition repetition(solver);
  return graph.terms.all({graph.terms.any(std::move(stuck)),
                          graph.terms.negation(graph.any_stopped(Stop::Kind::Bound)), sleepers_stay(solver),
                          repetition.is_steady(), repetition.sees_last_writes(aim),
                          keeps_promises(graph, repetition, promises.workgroups, promises.subgroups),
                          parks_for_stuck_lanes(graph, solver.deadline())});
}

graph::Unrolling HangSearch::unrolling_for(const Promises& promises, int wakeups) {
  Solver& solver = basis_.solver();
  const graph::EventGraph& graph = solver.graph();
  graph::Unrolling unrolling = basis_.unrolling();
  unrolling.cycles = !basis_.reaches_no_bound() || basis_.leaves_out_repeats();
  // A thread is passed over only while another loops, and a lane is parked only while another is stuck.
  const bool loops = unrolling.cycles || has_stop(graph, Stop::Kind::Idle);
  unrolling.preemption =
      loops && (promises.workgroups != Scheduler::Fair || promises.subgroups != Scheduler::Fair);
  unrolling.lockstep = promises.lockstep &&
                       (loops || !graph.meetings.empty() || !graph.absences.empty() || !graph.sleeps.empty());
  if (wakeups == 0) return unrolling;
  unrolling.wakeups = unrolling.spared_iterations = wakeups;
  unrolling.keeps_program_order = keeps_program_order(solver);
  // An idle iteration that slept may have used up a notification.
  for (const Stop& stop : graph.stops) {
    if (stop.kind != Stop::Kind::Asleep) continue;
    for (const auto& [loop, iteration] : stop.iterations) unrolling.spared.insert(loop);
  }
  return unrolling;
}

Deepening& HangSearch::deepening_for(const Promises& promises, int wakeups) {
  graph::Unrolling unrolling = unrolling_for(promises, wakeups);
  if (!unrolling.cycles && !unrolling.preemption && !unrolling.lockstep && wakeups == 0) return basis_;
  return deepenings_.try_emplace({unrolling.preemption, unrolling.lockstep, wakeups}, basis_, unrolling)
      .first->second;
}

Verdict HangSearch::unknown(std::string why) {
  why_unknown_ = std::move(why);
  return Verdict::Unknown;
}

Verdict HangSearch::decide(const Promises& promises, const Report& report) {
  const int most = most_wakeups(basis_.solver().graph());
  // A notification can be wasted on a sleeper that goes back to sleep. Allow for more of that until no thread
  // can be woken so often.
  for (int wakeups = std::min(most, 2);; ++wakeups) {
    Deepening& deepening = deepening_for(promises, wakeups);
    const Verdict verdict = search(deepening, promises, report);
    if (verdict != Verdict::No) return verdict;
    if (most > 0 && basis_.leaves_out_repeats())
      return unknown("a loop that can repeat for ever may use up any number of notifications");
    Solver& solver = deepening.solver();
    if (wakeups == most ||
        !solver.find(solver.terms().both(is_woken_often(solver.graph(), wakeups), wakes_are_due(solver))))
      return verdict;
  }
}

Verdict HangSearch::search(Deepening& deepening, const Promises& promises, const Report& report) {
  bool found = false;
  // Stopping a thread early lets no other get further, so what covers the basis covers this too.
  const bool covered = basis_.reaches_no_bound() && deepening.unrolling().spared == basis_.unrolling().spared;
  deepening.run([&](Solver& solver) {
    const auto execution = context_.find(solver, hangs(solver, promises));
    if (execution && report) report(solver, *execution);
    found = execution.has_value();
    return found || covered || !basis_.reaches_no_bound();
  });
  if (found) return Verdict::Yes;
  if (!covered && !deepening.reaches_no_bound())
    return unknown(basis_.reaches_no_bound() ? deepening.why_incomplete() : basis_.why_incomplete());
  const bool may_starve =
      basis_.leaves_out_repeats() && deepening.solver().find(hangs(deepening.solver(), promises, Aim::Proof));
  if (basis_.is_complete() && !may_starve) return Verdict::No;
  if (ends_at_any_depth(context_, deepening, promises)) return Verdict::No;
  return unknown(
      may_starve
          ? "threads may keep changing memory for ever, and no hang was found among them, nor ruled out"
          : basis_.why_incomplete());
}

void HangSearch::survey(const Promises& asked, Verdict verdict, ProgressNeeds& needs) {
  const LoweredProgram& lowered = context_.lowered;
  const bool waits = has_stop(basis_.solver().graph(), Stop::Kind::Idle);
  const Verdict fair = asked == Promises() || verdict == Verdict::No ? verdict : decide({});
  if (fair != Verdict::No) return;
  if (waits && is_divided(lowered, Scope::System, Scope::Workgroup)) {
    // Each scheduler promises all that some of the earlier ones in this list do.
    std::map<Scheduler, Verdict> verdicts = {{Scheduler::Fair, fair}};
    const auto settle = [&](Scheduler scheduler, std::initializer_list<Scheduler> weaker) {
      const bool ends =
          std::ranges::any_of(weaker, [&](Scheduler other) { return verdicts[other] == Verdict::No; });
      verdicts[scheduler] = ends ? Verdict::No : decide({scheduler});
    };
    settle(Scheduler::Unfair, {});
    settle(Scheduler::Obe, {Scheduler::Unfair});
    settle(Scheduler::Hsa, {Scheduler::Unfair});
    settle(Scheduler::HsaObe, {Scheduler::Obe, Scheduler::Hsa});
    settle(Scheduler::Lobe, {Scheduler::Obe});
    needs.schedulers.assign(verdicts.begin(), verdicts.end());
  }
  // A PTX test does not say which of its threads share a warp.
  if (context_.program.language == Language::Ptx) return;
  if (is_divided(lowered, Scope::Subgroup, std::nullopt)) needs.lockstep = decide({.lockstep = true});
  if (is_divided(lowered, Scope::Workgroup, Scope::Subgroup))
    needs.unfair_subgroups = decide({.subgroups = Scheduler::Unfair});
}

}  // namespace fenceline::checks
