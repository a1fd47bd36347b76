#include "check/hangs/hang.hpp"

#include <algorithm>

#include "check/goals.hpp"
#include "check/hangs/blurring.hpp"
#include "check/hangs/lockstep.hpp"
#include "check/hangs/schedulers.hpp"

namespace fenceline::checks {
namespace {

bool has_stop(const graph::EventGraph& graph, Stop::Kind kind) {
  return std::ranges::find(graph.stops, kind, &Stop::kind) != graph.stops.end();
}

bool notifies_one(const graph::EventGraph& graph) {
  return std::ranges::any_of(graph.steps, [&](const graph::Step& step) {
    const auto* notify = std::get_if<Notify>(&graph.instruction(step).operation);
    return notify != nullptr && !notify->all;
  });
}

bool waits_before_system_synchronization(const graph::EventGraph& graph) {
  return std::ranges::any_of(graph.program().system_synchronized, [&](const auto& pair) {
    return std::ranges::any_of(graph.stops, [&](const Stop& stop) {
      return stop.thread == pair.first && stop.kind == Stop::Kind::Idle;
    });
  });
}

/// Whether some `outer` group has threads in different `inner` groups. With no `inner`, whether it has two
/// threads.
bool is_divided(const graph::Subject& subject, Scope outer, std::optional<Scope> inner) {
  std::map<int, ThreadId> first;
  for (std::size_t index = 0; index < subject.threads(); ++index) {
    const ThreadId thread(index);
    const ThreadId other = first.try_emplace(subject.group(thread, outer), thread).first->second;
    if (other != thread && (!inner || !subject.together(thread, other, *inner))) return true;
  }
  return false;
}

}  // namespace

Term hangs(Solver& solver, const Promises& promises) {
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
                          graph.terms.negation(graph.any_stopped(Stop::Kind::Bound)), passes_filter(solver),
                          repetition.is_steady(), repetition.sees_last_writes(),
                          keeps_promises(graph, repetition, promises.workgroups, promises.subgroups),
                          parks_for_stuck_lanes(graph)});
}

Deepening& HangSearch::deepening_for(const Promises& promises) {
  const graph::EventGraph& graph = basis_.solver().graph();
  graph::Unrolling unrolling = basis_.unrolling();
  unrolling.cycles = !basis_.reaches_no_bound();
  // A thread is passed over only while another loops, and a lane is parked only while another is stuck.
  const bool loops = unrolling.cycles || has_stop(graph, Stop::Kind::Idle);
  unrolling.preemption =
      loops && (promises.workgroups != Scheduler::Fair || promises.subgroups != Scheduler::Fair);
  unrolling.lockstep = promises.lockstep &&
                       (loops || !graph.meetings.empty() || !graph.absences.empty() || !graph.sleeps.empty());
  unrolling.wakeups = has_stop(graph, Stop::Kind::Asleep) && notifies_one(graph);
  if (!unrolling.cycles && !unrolling.preemption && !unrolling.lockstep && !unrolling.wakeups) return basis_;

  // An iteration that slept may have used up a notification, so one such is kept.
  for (const Stop& stop : graph.stops) {
    if (stop.kind != Stop::Kind::Asleep || !unrolling.wakeups) continue;
    for (const auto& [loop, iteration] : stop.iterations) unrolling.spared.insert(loop);
  }
  return deepenings_.try_emplace({unrolling.preemption, unrolling.lockstep}, context_, unrolling)
      .first->second;
}

Verdict HangSearch::decide(const Promises& promises, const Report& report) {
  Deepening& deepening = deepening_for(promises);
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
  if (waits_before_system_synchronization(basis_.solver().graph())) {
    why_unknown_ =
        "a thread that system-synchronizes with another can wait, and whether it waits for that one is not "
        "decided";
    return Verdict::Unknown;
  }
  if (!covered && !deepening.reaches_no_bound()) {
    why_unknown_ = deepening.why_incomplete();
    return Verdict::Unknown;
  }
  if (basis_.is_complete() || (promises == Promises() && ends_at_any_depth(context_, basis_)))
    return Verdict::No;
  why_unknown_ = basis_.why_incomplete();
  return Verdict::Unknown;
}

void HangSearch::survey(const Promises& asked, Verdict verdict, ProgressNeeds& needs) {
  const graph::Subject& subject = context_.subject;
  const bool waits = has_stop(basis_.solver().graph(), Stop::Kind::Idle);
  const Verdict fair = asked == Promises() || verdict == Verdict::No ? verdict : decide({});
  if (fair != Verdict::No) return;
  if (waits && is_divided(subject, Scope::System, Scope::Workgroup)) {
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
  if (is_divided(subject, Scope::Subgroup, std::nullopt)) needs.lockstep = decide({.lockstep = true});
  if (is_divided(subject, Scope::Workgroup, Scope::Subgroup))
    needs.unfair_subgroups = decide({.subgroups = Scheduler::Unfair});
}

}  // namespace fenceline::checks
