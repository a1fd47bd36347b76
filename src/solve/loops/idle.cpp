#include "solve/loops/idle.hpp"

#include <algorithm>

#include "cat/middles.hpp"
#include "solve/goals/faults.hpp"

namespace fenceline::solve {
namespace {

template <typename Counts>
std::set<const Loop*> loops_of_idle_stops(const graph::EventGraph& graph, const Counts& counts) {
  std::set<const Loop*> loops;
  for (const Stop& stop : graph.stops) {
    if (stop.fate == Fate::Idle && counts(stop)) loops.insert(stop.iterations.back().first);
  }
  return loops;
}

}  // namespace

std::set<const Loop*> idle_loops(const graph::EventGraph& graph) {
  return loops_of_idle_stops(graph, [](const Stop&) { return true; });
}

std::set<const Loop*> idle_loops_at_fault(Solver& solver, const questions::Question& fault) {
  const graph::EventGraph& graph = solver.graph();
  std::set<const Loop*> all = idle_loops(graph);
  if (all.empty()) return all;
  const auto* const asked = std::get_if<questions::RaisesFlag>(&fault);
  if (asked == nullptr) {
    std::set<std::size_t> steps;
    for (const graph::Failure& failure : failures_of(solver)) steps.insert(failure.step);
    return loops_of_idle_stops(graph, [&](const Stop& stop) {
      return steps.lower_bound(stop.first_step) != steps.lower_bound(stop.end_step);
    });
  }
  // A flag other than `race` may need two idle iterations to be raised, which the bounds of a graph with one
  // do not show. The kernel's flags need only one.
  if (kind_of(asked->name) != QuestionKind::Race && !needs_an_end(*asked, solver.model())) return all;
  std::vector<bool> may_race(graph.events.size());
  for (const cat::Check& flag : solver.model().flags) {
    if (flag.name == asked->name)
      solver.bounds().may(flag.node).for_each(
          [&](std::size_t a, std::size_t b) { may_race[a] = may_race[b] = true; });
  }
  return loops_of_idle_stops(graph, [&](const Stop& stop) {
    for (std::size_t id = stop.first_event; id < stop.end_event; ++id) {
      if (may_race[id] && solver.terms().both(stop.when, graph.events[id].guard) != graph::never) return true;
    }
    return false;
  });
}

bool may_need_idle_iterations(Solver& solver, const std::vector<cat::Check>& checks) {
  const graph::EventGraph& graph = solver.graph();
  std::vector<Tags> idle;
  for (const Stop& stop : graph.stops) {
    for (std::size_t id = stop.first_event; id < stop.end_event && stop.fate == Fate::Idle; ++id) {
      const Tags tags = graph.events[id].label.tags;
      // To a model, spin_lock() and a grace period are their last tries alone.
      const bool is_a_try = tags.has(Tag::LockFail) || (tags.has(Tag::Fence) && tags.has(Tag::Failed));
      if (!is_a_try && solver.terms().both(stop.when, graph.events[id].guard) != graph::never)
        idle.push_back(tags);
    }
  }
  std::vector<Tags> all;
  for (const Event& event : graph.events) all.push_back(event.label.tags);
  return may_need_middles(solver.model(), checks, all, idle);
}

graph::Unrolling going_on_after_idle(graph::Unrolling unrolling, const std::set<const Loop*>& loops) {
  for (const Loop* const loop : loops) {
    unrolling.depths.go_on_after_idle.insert(loop);
    unrolling.depths.bounds[loop] = unrolling.depths.bound(loop) + 1;
  }
  return unrolling;
}

}  // namespace fenceline::solve
