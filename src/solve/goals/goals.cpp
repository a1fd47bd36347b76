#include "solve/goals/goals.hpp"

#include "solve/hangs/hang.hpp"

namespace fenceline::solve {
namespace {

Term of_condition(Solver& solver, const Expr& expression) {
  return solver.terms().truth(solver.terms().of(expression, solver.graph().observed));
}

Term passes_filter(Solver& solver) { return of_condition(solver, solver.graph().program().condition.filter); }

/// See the predicate of this name in `questions/question.cpp`.
Term passes_filter_so_far(Solver& solver) {
  graph::EventGraph& graph = solver.graph();
  const Condition& condition = graph.program().condition;
  if (condition.filter.is_constant() && passes_filter(solver) == graph::always) return graph::always;
  std::vector<Term> needs = {passes_filter(solver)};
  condition.filter.for_each_register([&](RegisterId id) {
    const std::optional<ThreadId> named = condition.observed[id].thread;
    for (const Stop& stop : graph.stops) {
      const bool is_cut_short = stop.fate == Fate::Idle || stop.fate == Fate::Bound;
      if (is_cut_short && named.value_or(stop.thread) == stop.thread)
        needs.push_back(graph.terms.negation(stop.when));
    }
  });
  const Term passes = graph.terms.all(std::move(needs));
  return graph.terms.either(passes, hangs(solver, {}));
}

questions::FaultSite site_of(const graph::EventGraph& graph, ThreadId thread, std::size_t instruction,
                             bool writes) {
  return {thread, &graph.lowered->instruction(thread, instruction).origin, writes};
}

/// Whether the relation has a pair whose sites pass the filter `counts`.
Term has_pair_that_counts(Solver& solver, cat::NodeId node, const questions::FaultFilter& counts) {
  const graph::EventGraph& graph = solver.graph();
  std::vector<Term> ways;
  solver.bounds().may(node).for_each([&](std::size_t from, std::size_t to) {
    std::vector<questions::FaultSite> sites;
    for (const Event* const event : {&graph.events[from], &graph.events[to]}) {
      if (event->thread)
        sites.push_back(site_of(graph, *event->thread, event->instruction, event->is_write()));
    }
    if (counts(sites)) ways.push_back(solver.related(node, from, to));
  });
  return solver.terms().any(std::move(ways));
}

/// Whether the flag is raised, regardless of the test's `filter` line.
Term is_raised(Solver& solver, const questions::RaisesFlag& question) {
  graph::Terms& terms = solver.terms();
  Term raised = graph::never;
  for (const cat::Check& flag : solver.model().flags) {
    // A flag that is raised by the lack of pairs has no sites.
    if (flag.name != question.name || (flag.when_empty && question.counts)) continue;
    const Term some = question.counts ? has_pair_that_counts(solver, flag.node, question.counts)
                                      : has_pair(solver, flag.node);
    const Term whole =
        flag.stays_raised() ? graph::always : terms.negation(solver.graph().any_stopped(Fate::Bound));
    raised = terms.either(raised, terms.both(whole, flag.when_empty ? terms.negation(some) : some));
  }
  return needs_an_end(question, solver.model()) ? terms.both(raised, solver.graph().complete()) : raised;
}

}  // namespace

Term goal_of(Solver& solver, const questions::Ends& ending) {
  graph::Terms& terms = solver.terms();
  const auto is = [&](Term term, bool wanted) { return wanted ? term : terms.negation(term); };
  Term goal = solver.graph().complete();
  if (ending.is_filtered) goal = terms.both(goal, passes_filter(solver));
  if (ending.proposition)
    goal = terms.both(
        goal, is(of_condition(solver, solver.graph().program().condition.proposition), *ending.proposition));
  if (ending.races)
    goal = terms.both(goal, is(is_raised(solver, {name_of(QuestionKind::Race)}), *ending.races));
  return goal;
}

Term goal_of(Solver& solver, const questions::RaisesFlag& flag) {
  const Term raised = is_raised(solver, flag);
  return solver.terms().both(raised, passes_filter_so_far(solver));
}

Term goal_of(Solver& solver, const questions::FailsAssertion& assertion) {
  const graph::EventGraph& graph = solver.graph();
  std::vector<Term> ways;
  for (const graph::Failure& failure : failures_of(solver)) {
    const graph::Step& step = graph.steps[failure.step];
    if (!assertion.counts ||
        assertion.counts(std::array{site_of(graph, step.thread, step.instruction, false)}))
      ways.push_back(failure.when);
  }
  const Term fails = solver.terms().any(std::move(ways));
  return solver.terms().both(fails, passes_filter_so_far(solver));
}

Term has_pair(Solver& solver, cat::NodeId node) {
  std::vector<Term> ways;
  solver.bounds().may(node).for_each(
      [&](std::size_t from, std::size_t to) { ways.push_back(solver.related(node, from, to)); });
  return solver.terms().any(std::move(ways));
}

Term overwrites(Solver& solver, std::size_t write, std::size_t other) {
  graph::EventGraph& graph = solver.graph();
  if (solver.model().properties.atomicity && solver.model().properties.total_coherence) return graph::never;
  std::vector<Term> ways;
  for (std::size_t source = 0; source < graph.events.size(); ++source) {
    const Term is_source = solver.related(Base::ReadsFrom, source, graph.events[write].partner.value());
    if (is_source != graph::never)
      ways.push_back(graph.terms.both(is_source, solver.related(Base::Coherence, source, other)));
  }
  return graph.terms.both(graph.terms.any(std::move(ways)),
                          graph.terms.negation(solver.related(Base::Coherence, write, other)));
}

Term more_than(graph::Terms& terms, const std::vector<Term>& conditions, int count) {
  if (std::ssize(conditions) <= count) return graph::never;
  // `at_least[n]` is whether at least n of the conditions so far are true.
  std::vector<Term> at_least(count + 2, graph::never);
  at_least[0] = graph::always;
  for (const Term condition : conditions) {
    for (std::size_t n = at_least.size(); n-- > 1;)
      at_least[n] = terms.either(at_least[n], terms.both(at_least[n - 1], condition));
  }
  return at_least.back();
}

Term overwrites_when_idle(Solver& solver) {
  graph::EventGraph& graph = solver.graph();
  std::vector<Term> ways;
  for (const Stop& stop : graph.stops) {
    for (std::size_t write = stop.first_event; write < stop.end_event; ++write) {
      if (!graph.events[write].partner) continue;
      for_each_bit(solver.bounds().relations().write_pairs.row(write), [&](std::size_t other) {
        ways.push_back(graph.terms.both(stop.when, overwrites(solver, write, other)));
      });
    }
  }
  return graph.terms.any(std::move(ways));
}

}  // namespace fenceline::solve
