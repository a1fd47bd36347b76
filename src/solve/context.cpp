#include "solve/context.hpp"

#include "solve/goals/goals.hpp"

namespace fenceline::solve {
namespace {

/// Whether each of the thread's first reads finds the value that it should.
Term first_reads_are(graph::EventGraph& graph, ThreadId thread, const std::vector<Value>& values) {
  graph::Terms& terms = graph.terms;
  std::vector<Term> needs;
  // Whether exactly so many reads have run so far. The last counts any more as well.
  std::vector<Term> done(values.size() + 1, graph::never);
  done[0] = graph::always;
  for (const graph::Variable& variable : graph.variables) {
    if (variable.kind != graph::Variable::Kind::Read || variable.thread != thread) continue;
    for (std::size_t count = values.size(); count-- > 0;) {
      const Term now = terms.both(done[count], variable.guard);
      needs.push_back(terms.implication(now, terms.equal(variable.term, terms.constant(values[count]))));
      done[count + 1] = terms.either(done[count + 1], now);
      done[count] = terms.both(done[count], terms.negation(variable.guard));
    }
  }
  return terms.all(std::move(needs));
}

}  // namespace

Term Context::narrowed(Solver& solver, Term goal) const {
  if (!prefix || goal == graph::never) return goal;
  std::vector<Term> needs = {goal};
  for (std::size_t thread = 0; thread < prefix->reads.size(); ++thread)
    needs.push_back(first_reads_are(solver.graph(), ThreadId(thread), prefix->reads[thread]));
  return solver.terms().all(std::move(needs));
}

Term Context::has_gone_far_enough(graph::EventGraph& graph, const Stop& stop) const {
  if (!is_about_first_accesses()) return graph::never;
  const auto needed = static_cast<int>(prefix->accesses->at(stop.thread));
  if (needed == 0) return graph::always;
  std::vector<Term> accesses;
  for (const Event& event : graph.events) {
    if (event.thread == stop.thread && event.is_access()) accesses.push_back(event.guard);
  }
  return more_than(graph.terms, accesses, needed - 1);
}

}  // namespace fenceline::solve
