#include "check/context.hpp"

namespace fenceline::checks {
namespace {

const Options& validated(const Options& options) {
  if (options.bound && *options.bound < 1) throw Error("the loop bound must be at least 1");
  return options;
}

}  // namespace

Context::Context(const Program& its_program, const cat::Model& its_model, const Options& its_options,
                 solve::Workspace& its_workspace)
    : program(its_program),
      model(its_model),
      options(validated(its_options)),
      workspace(its_workspace),
      deadline(options),
      lowered(program, model.vocabulary, options.subgroup_size.value(), deadline) {}

std::optional<Execution> Context::find(Solver& solver, Term goal) const {
  if (pinned != nullptr && goal != graph::never)
    goal = solver.terms().both(goal, reads_are(solver.graph(), pinned->reads));
  return solver.find(goal);
}

std::vector<std::vector<Value>> reads_of(const graph::EventGraph& graph, const Execution& execution) {
  std::vector<std::vector<Value>> reads(graph.lowered->threads());
  for (const graph::Variable& variable : graph.variables) {
    if (variable.kind == graph::Variable::Kind::Read && execution.is_true(variable.guard)) {
      reads[variable.thread.value()].push_back(execution.values[variable.term]);
    }
  }
  return reads;
}

Term reads_are(graph::EventGraph& graph, const std::vector<std::vector<Value>>& reads) {
  graph::Terms& terms = graph.terms;
  std::vector<Term> needs;
  for (std::size_t thread = 0; thread < reads.size(); ++thread) {
    // Whether so many reads have run so far.
    std::vector<Term> done(reads[thread].size() + 1, graph::never);
    done[0] = graph::always;
    for (const graph::Variable& variable : graph.variables) {
      if (variable.kind != graph::Variable::Kind::Read || variable.thread != ThreadId(thread)) continue;
      for (std::size_t count = reads[thread].size(); count-- > 0;) {
        const Term now = terms.both(done[count], variable.guard);
        needs.push_back(
            terms.implication(now, terms.equal(variable.term, terms.constant(reads[thread][count]))));
        done[count + 1] = terms.either(done[count + 1], now);
        done[count] = terms.both(done[count], terms.negation(variable.guard));
      }
    }
  }
  return terms.all(std::move(needs));
}

}  // namespace fenceline::checks
