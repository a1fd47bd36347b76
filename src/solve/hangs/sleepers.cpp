// The rules of [atomics.wait].

#include "solve/hangs/sleepers.hpp"

#include <algorithm>

#include "graph/wakes.hpp"
#include "solve/goals/faults.hpp"
#include "solve/goals/goals.hpp"
#include "solve/hangs/repetition.hpp"

namespace fenceline::solve {
namespace {

using graph::never;
using graph::Step;

/// Whether the read saw a write that precedes, in coherence, a write that happens before the notification. By
/// [atomics.wait]/4, a sleeper whose read did so is eligible to be woken by that notification.
Term is_behind(Solver& solver, std::size_t read, const Step& notification) {
  graph::Terms& terms = solver.terms();
  const Term same_cell = terms.equal(notification.result, solver.graph().events[read].address);
  if (same_cell == never) return never;
  solver.deadline().poll();
  const auto is_before = [&](std::size_t write) { return happens_before(solver, write, notification); };
  std::vector<Term> ways;
  for (const std::size_t write : sources_of(solver, read))
    ways.push_back(
        terms.both(solver.related(Base::ReadsFrom, write, read), is_followed(solver, write, is_before)));
  return terms.both(same_cell, terms.any(std::move(ways)));
}

/// Whether a notification wakes some sleeper that then goes on.
Term is_used(graph::EventGraph& graph, const Step& notification) {
  std::vector<Term> ways;
  for (const graph::Wake& wake : graph.waiting.wakes) {
    if (&graph.steps[wake.step] == &notification) ways.push_back(wake.when);
  }
  return graph.terms.any(std::move(ways));
}

/// Whether an earlier notification, which nobody else used up, has ended the sleep already.
Term is_woken_earlier(Solver& solver, const graph::Wake& wake) {
  graph::EventGraph& graph = solver.graph();
  const Step& later = graph.steps[wake.step];
  std::vector<Term> ways;
  for (const Step& step : graph.steps) {
    if (!std::holds_alternative<Notify>(graph.instruction(step).operation)) continue;
    Term is_earlier = step.thread == later.thread && &step < &later ? graph::always : never;
    for (std::size_t id = step.end_event; id < graph.events.size() && graph.events[id].thread == step.thread;
         ++id) {
      if (step.thread != later.thread)
        is_earlier = graph.terms.either(is_earlier, happens_before(solver, id, later));
    }
    if (is_earlier == never) continue;
    const Term is_due = is_behind(solver, graph.waiting.sleeps[wake.sleep].read, step);
    ways.push_back(graph.terms.all({is_earlier, is_due, graph.terms.negation(is_used(graph, step))}));
  }
  return graph.terms.any(std::move(ways));
}

}  // namespace

bool notifies_sleepers(const graph::EventGraph& graph) {
  return !graph.waiting.sleeps.empty() && std::ranges::any_of(graph.steps, [&](const Step& step) {
    return std::holds_alternative<Notify>(graph.instruction(step).operation);
  });
}

Term wakes_are_due(Solver& solver) {
  graph::EventGraph& graph = solver.graph();
  graph::Terms& terms = graph.terms;
  std::vector<Term> needs;
  std::vector<Term> is_over(graph.waiting.sleeps.size(), never);
  for (const graph::Wake& wake : graph.waiting.wakes) {
    const Step& notification = graph.steps[wake.step];
    const EventId read = graph.waiting.sleeps[wake.sleep].read;
    std::vector<Term> faults = {terms.negation(is_behind(solver, read, notification)), is_over[wake.sleep],
                                happens_before(solver, read, notification), is_woken_earlier(solver, wake)};
    // The next look of the same wait comes after the notification, and so sees what was written before that.
    for (std::size_t next = wake.sleep + 1;
         next < graph.waiting.sleeps.size() && graph.waiting.sleeps[next - 1].wakes; ++next)
      faults.push_back(is_behind(solver, graph.waiting.sleeps[next].read, notification));
    needs.push_back(terms.negation(terms.both(wake.when, terms.any(std::move(faults)))));
    is_over[wake.sleep] = terms.either(is_over[wake.sleep], wake.when);
  }
  return terms.all(std::move(needs));
}

// A `notify_one` passes a sleeper by only if it wakes another.
Term sleepers_stay(Solver& solver) {
  graph::EventGraph& graph = solver.graph();
  graph::Terms& terms = graph.terms;
  std::vector<Term> needs = {wakes_are_due(solver)};
  for (std::size_t at = 0; at < graph.steps.size(); ++at) {
    if (!std::holds_alternative<Notify>(graph.instruction(graph.steps[at]).operation)) continue;
    Term is_due = never;
    for (const graph::Sleep& sleep : graph.waiting.sleeps) {
      if (!sleep.wakes)
        is_due = terms.either(is_due, terms.both(sleep.when, is_behind(solver, sleep.read, graph.steps[at])));
    }
    needs.push_back(terms.implication(is_due, is_used(graph, graph.steps[at])));
  }
  return terms.all(std::move(needs));
}

Term is_woken_often(graph::EventGraph& graph, int count) {
  std::map<ThreadId, std::vector<Term>> wakes;
  for (const graph::Wake& wake : graph.waiting.wakes)
    wakes[graph.events[graph.waiting.sleeps[wake.sleep].read].thread.value()].push_back(wake.when);
  std::vector<Term> ways;
  for (const auto& [thread, its_wakes] : wakes) ways.push_back(more_than(graph.terms, its_wakes, count - 1));
  return graph.terms.any(std::move(ways));
}

// Which sleeper a notification wakes matters only if there are two.
int most_wakeups(const graph::EventGraph& graph) {
  std::ptrdiff_t most = 0;
  for (const graph::Sleep& sleep : graph.waiting.sleeps) {
    const Event& look = graph.events[sleep.read];
    const auto has_rival = [&](const graph::Sleep& other) {
      const Event& rival = graph.events[other.read];
      return rival.thread != look.thread && graph::overlap(rival.cells, look.cells);
    };
    const auto may_wake = [&](const Step& step) {
      return step.thread != look.thread && graph::notifies_one(graph, step) &&
             (!graph.terms.is_constant(step.result) || look.may_access(graph.terms[step.result].value));
    };
    if (std::ranges::any_of(graph.waiting.sleeps, has_rival))
      most = std::max(most, std::ranges::count_if(graph.steps, may_wake));
  }
  return static_cast<int>(most);
}

}  // namespace fenceline::solve
