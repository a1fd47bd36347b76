// The schedulers are those of Sorensen et al., "Specifying and Testing GPU Workgroup Progress Models", OOPSLA
// 2021.

#include "check/hangs/schedulers.hpp"

#include <map>

namespace fenceline::checks {
namespace {

using graph::always;
using graph::never;

/// What the threads of a workgroup or subgroup have done.
struct Group {
  Term started = never;
  Term ended = always;
  Term loops = never;
};
/// By number.
using Groups = std::map<int, Group>;

Term has_started(graph::EventGraph& graph, ThreadId thread) {
  std::vector<Term> signs = {graph.terms.negation(graph.stopped(thread, Stop::Kind::Preempted))};
  for (const graph::Step& step : graph.steps) {
    const Operation& operation = graph.instruction(step).operation;
    if (step.thread == thread && !std::holds_alternative<Fence>(operation) &&
        !std::holds_alternative<Assert>(operation))
      signs.push_back(step.guard);
  }
  return graph.terms.any(std::move(signs));
}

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
  const graph::Subject& subject = *graph.subject;
  const Term some_preempted = graph.any_stopped(Stop::Kind::Preempted);
  if (some_preempted == never) return always;

  Groups blocks;
  std::map<int, Groups> warps;
  Term some_loops = never;
  for (std::size_t index = 0; index < subject.threads(); ++index) {
    const ThreadId thread(index);
    const int block = subject.group(thread, Scope::Workgroup);
    for (Group* group : {&blocks[block], &warps[block][subject.group(thread, Scope::Subgroup)]}) {
      group->started = terms.either(group->started, has_started(graph, thread));
      group->ended = terms.both(group->ended, graph.stopped(thread, Stop::Kind::Ended));
      group->loops = terms.either(group->loops, repetition.loops(thread));
    }
    some_loops = terms.either(some_loops, repetition.loops(thread));
  }

  // Some group that can run always does, so one is passed over only while another loops.
  std::vector<Term> needs = {terms.implication(some_preempted, some_loops)};
  for (std::size_t index = 0; index < subject.threads(); ++index) {
    const ThreadId thread(index);
    const int block = subject.group(thread, Scope::Workgroup);
    const int warp = subject.group(thread, Scope::Subgroup);
    const Term warp_runs =
        terms.either(warps[block][warp].loops, is_promised(terms, subgroups, warps[block], warp));
    const Term must_run =
        terms.select(blocks[block].loops, warp_runs, is_promised(terms, workgroups, blocks, block));
    needs.push_back(terms.negation(terms.both(must_run, graph.stopped(thread, Stop::Kind::Preempted))));
  }
  return terms.all(std::move(needs));
}

}  // namespace fenceline::checks
