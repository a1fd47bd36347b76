#include "solve/context.hpp"

namespace fenceline::solve {
namespace {

/// How one thread's reads compare with some values.
struct ReadsMatch {
  /// Each of its first reads finds the value that it should.
  Term so_far = graph::always;
  /// It makes a read for each value.
  Term to_the_end = graph::always;
};

ReadsMatch match_reads(graph::EventGraph& graph, ThreadId thread, const std::vector<Value>& values) {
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
  return {terms.all(std::move(needs)), done.back()};
}

}  // namespace

std::optional<Solution> Context::find(Solver& solver, Term goal) const {
  if (!prefix || goal == graph::never) return solver.find(goal);
  std::vector<Term> needs = {goal};
  for (std::size_t thread = 0; thread < prefix->reads.size(); ++thread)
    needs.push_back(match_reads(solver.graph(), ThreadId(thread), prefix->reads[thread]).so_far);
  return solver.find(solver.terms().all(std::move(needs)));
}

Term Context::has_gone_far_enough(graph::EventGraph& graph, const Stop& stop) const {
  if (!prefix || !prefix->ends_with_last_read) return graph::never;
  return match_reads(graph, stop.thread, prefix->reads[stop.thread]).to_the_end;
}

}  // namespace fenceline::solve
