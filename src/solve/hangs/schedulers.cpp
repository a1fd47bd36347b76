// The goal for `questions/schedulers.cpp`, which says what each scheduler promises.

#include "solve/hangs/schedulers.hpp"

#include <map>

namespace fenceline::solve {
namespace {

using graph::always;
using graph::never;

/// What the threads of a workgroup or subgroup have done.
struct Group {
  Term started = never;
  Term ended = always;
  Term loops = never;
};
/// Groups by their number, which is the order that schedulers go by.
using Groups = std::map<int, Group>;

Term has_started(graph::EventGraph& graph, ThreadId thread) {
  std::vector<Term> signs = {graph.terms.negation(graph.stopped(thread, Fate::Preempted))};
  for (const graph::Step& step : graph.steps) {
    if (step.thread == thread && graph.is_seen_by_scheduler(step)) signs.push_back(step.guard);
  }
  return graph.terms.any(std::move(signs));
}

/// Whether the scheduler promises that the group `number` gets to run.
Term is_promised(graph::Terms& terms, Scheduler scheduler, const Groups& groups, int number) {
  Term is_lowest = always;
  Term higher_started = never;
  for (const auto& [other, group] : groups) {
    if (other < number) is_lowest = terms.both(is_lowest, group.ended);
    if (other >= number) higher_started = terms.either(higher_started, group.started);
  }
  const Term started = groups.at(number).started;
  switch (scheduler) {
    case Scheduler::Fair:
      return always;
    case Scheduler::Obe:
      return started;
    case Scheduler::Hsa:
      return is_lowest;
    case Scheduler::HsaObe:
      return terms.either(started, is_lowest);
    case Scheduler::Lobe:
      return higher_started;
    default:
      return never;
  }
}

}  // namespace

Term keeps_promises(graph::EventGraph& graph, const Repetition& repetition, Scheduler workgroups,
                    Scheduler subgroups) {
  graph::Terms& terms = graph.terms;
  const LoweredProgram& lowered = *graph.lowered;
  if (graph.any_stopped(Fate::Preempted) == never) return always;

  // Each device has its own scheduler, and only the workgroups of one queue family have an order.
  std::map<int, Group> devices;
  std::map<int, Groups> blocks;
  std::map<int, Groups> warps;
  for (std::size_t index = 0; index < lowered.threads(); ++index) {
    const ThreadId thread(index);
    const Placement& place = lowered.program().threads[thread].placement;
    const Group own{has_started(graph, thread), graph.stopped(thread, Fate::Ended), repetition.loops(thread)};
    for (Group* group : {&devices[place.device], &blocks[place.queue_family][place.workgroup],
                         &warps[place.workgroup][lowered.group(thread, Scope::Subgroup)]}) {
      group->started = terms.either(group->started, own.started);
      group->ended = terms.both(group->ended, own.ended);
      group->loops = terms.either(group->loops, own.loops);
    }
  }

  std::vector<Term> needs;
  for (std::size_t index = 0; index < lowered.threads(); ++index) {
    const ThreadId thread(index);
    const Placement& place = lowered.program().threads[thread].placement;
    const Groups& its_blocks = blocks[place.queue_family];
    const Groups& its_warps = warps[place.workgroup];
    const int warp = lowered.group(thread, Scope::Subgroup);
    const Term warp_runs =
        terms.either(its_warps.at(warp).loops, is_promised(terms, subgroups, its_warps, warp));
    const Term must_run = terms.select(its_blocks.at(place.workgroup).loops, warp_runs,
                                       is_promised(terms, workgroups, its_blocks, place.workgroup));
    // Some group that can run always does, so one is passed over only while another loops.
    const Term may_wait = terms.both(devices[place.device].loops, terms.negation(must_run));
    needs.push_back(terms.implication(graph.stopped(thread, Fate::Preempted), may_wait));
  }
  return terms.all(std::move(needs));
}

}  // namespace fenceline::solve
