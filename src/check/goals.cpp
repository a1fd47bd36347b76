#include "check/goals.hpp"

#include "check/faults.hpp"
#include "check/hangs/hang.hpp"

namespace fenceline::checks {
namespace {

Term of_condition(Solver& solver, const Expr& expression) {
  return solver.terms().truth(solver.terms().of(expression, solver.graph().observed));
}

/// For what counts in any execution. The filter speaks of final values, so the threads that it names must
/// have got as far as they can. An execution that hangs has no final state for it to reject.
Term passes_filter_so_far(Solver& solver) {
  graph::EventGraph& graph = solver.graph();
  const Condition& condition = graph.program().condition;
  if (condition.filter.is_constant() && passes_filter(solver) == graph::always) return graph::always;
  std::vector<Term> needs = {passes_filter(solver)};
  condition.filter.for_each_register([&](RegisterId id) {
    const std::optional<ThreadId> named = condition.observed[id].thread;
    for (const Stop& stop : graph.stops) {
      const bool is_cut_short = stop.kind == Stop::Kind::Idle || stop.kind == Stop::Kind::Bound;
      if (is_cut_short && named.value_or(stop.thread) == stop.thread)
        needs.push_back(graph.terms.negation(stop.when));
    }
  });
  const Term passes = graph.terms.all(std::move(needs));
  return graph.terms.either(passes, hangs(solver, {}));
}

}  // namespace

Term passes_filter(Solver& solver) { return of_condition(solver, solver.graph().program().condition.filter); }

Term finishes(Solver& solver) {
  return solver.terms().both(solver.graph().complete(), passes_filter(solver));
}

Term has_outcome(Solver& solver, bool proposition) {
  const Term holds = of_condition(solver, solver.graph().program().condition.proposition);
  return solver.terms().both(finishes(solver), proposition ? holds : solver.terms().negation(holds));
}

Term fails_assertion(Solver& solver) {
  const Term fails = any_failure(solver.graph(), failures_of(solver));
  return solver.terms().both(fails, passes_filter_so_far(solver));
}

Term has_pair(Solver& solver, cat::NodeId node) {
  std::vector<Term> ways;
  solver.bounds().may(node).for_each(
      [&](std::size_t from, std::size_t to) { ways.push_back(solver.related(node, from, to)); });
  return solver.terms().any(std::move(ways));
}

Term is_raised(Solver& solver, const std::string& flag) {
  graph::Terms& terms = solver.terms();
  Term raised = graph::never;
  for (const cat::Check& check : solver.model().flags) {
    if (check.name != flag) continue;
    const Term some = has_pair(solver, check.node);
    // Undefined behaviour is there as soon as it happens. What else a flag says of a cut execution may not
    // last.
    const bool lasts = check.undefined && !check.when_empty;
    const Term whole = lasts ? graph::always : terms.negation(solver.graph().any_stopped(Stop::Kind::Bound));
    raised = terms.either(raised, terms.both(whole, check.when_empty ? terms.negation(some) : some));
  }
  return raised;
}

Term raises_flag(Solver& solver, const std::string& flag) {
  const Term raised = is_raised(solver, flag);
  return solver.terms().both(raised, passes_filter_so_far(solver));
}

Execution with_values(Solver& solver, Execution execution, const std::vector<Term>& roots) {
  cat::Evaluator& evaluator = solver.evaluate(execution);
  execution.values.resize(solver.terms().size());
  for (const Term term : solver.terms().cone(roots)) {
    const graph::TermNode& node = solver.terms()[term];
    if (node.kind == graph::TermNode::Kind::Related) {
      execution.values[term] =
          static_cast<Value>(evaluator.value(cat::NodeId(node.relation())).has(node.from(), node.to()));
    } else if (node.kind != graph::TermNode::Kind::Variable) {
      execution.values[term] = graph::evaluate(solver.graph(), term, execution.values);
    }
  }
  return execution;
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
  // Whether at least so many of those so far are true.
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
  const BitMatrix& coherence = solver.bounds().may(solver.model().node_of(Base::Coherence));
  const BitMatrix& reads_from = solver.bounds().may(solver.model().node_of(Base::ReadsFrom));
  std::vector<Term> ways;
  for (const Stop& stop : graph.stops) {
    for (std::size_t back = stop.first_event; back < stop.end_event; ++back) {
      const std::optional<EventId> read = graph.events[back].partner;
      for (std::size_t source = 0; read && source < graph.events.size(); ++source) {
        if (!reads_from.has(source, *read)) continue;
        std::vector<Term> lost;
        for_each_bit(coherence.row(source), [&](std::size_t other) {
          if (other == back) return;
          const Term is_later = solver.related(Base::Coherence, source, other);
          lost.push_back(
              graph.terms.both(is_later, graph.terms.negation(solver.related(Base::Coherence, back, other))));
        });
        ways.push_back(graph.terms.all(
            {stop.when, solver.related(Base::ReadsFrom, source, *read), graph.terms.any(std::move(lost))}));
      }
    }
  }
  return graph.terms.any(std::move(ways));
}

}  // namespace fenceline::checks
