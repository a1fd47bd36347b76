// Whether a barrier opens depends on who arrives, which depends on the barriers before. The answer is the
// least solution of those equations: two threads that each wait for the other to pass are blocked. It is
// found by substitution, from "nothing opens" upward, so the engines see ordinary guards over the values
// read; where every thread is sure to arrive, the guards fold away.

#include "graph/barriers/equations.hpp"

#include <utility>

#include "support/components.hpp"

namespace fenceline::graph {

void Equations::substitute(std::span<Term> roots) {
  graph_.terms.rewrite(roots, [&](Term leaf) {
    const auto found = definitions_.find(leaf);
    return found == definitions_.end() ? leaf : found->second;
  });
}

void Equations::solve() {
  Terms& terms = graph_.terms;
  EdgeList uses;
  std::map<std::size_t, Term> first_with;
  for (auto& [pending, definition] : definitions_) {
    deadline_.poll();
    // Variables with equal definitions, such as the result of a vote in each thread of a block, refer to the
    // first of them. So that definition is solved only once.
    const auto [first, is_new] = first_with.try_emplace(definition, pending);
    if (!is_new && !terms.operands(definition).empty()) definition = first->second;
    for (const VariableId id : terms.variables_of({&definition, 1})) {
      if (graph_.variables[id].kind == Variable::Kind::Pending)
        uses.emplace_back(terms[Term(pending)].variable(), id);
    }
  }
  const std::vector<std::size_t> component = strong_components(graph_.variables.size(), uses);
  std::map<std::size_t, std::vector<std::size_t>> cycles;
  for (const auto& [pending, definition] : definitions_)
    cycles[component[terms[Term(pending)].variable()]].push_back(pending);
  for (const auto& [number, pendings] : cycles) solve_cycle(pendings);
}

void Equations::solve_cycle(const std::vector<std::size_t>& pendings) {
  std::vector<Term> right_sides;
  right_sides.reserve(pendings.size());
  for (const std::size_t pending : pendings)
    right_sides.push_back(std::exchange(definitions_[pending], never));
  // A round that changes something in an execution opens a barrier or finds iterations idle. So the rounds
  // that are needed are bounded by the number of variables.
  bool changed = true;
  for (std::size_t round = 0; round < 2 * pendings.size() - 1 && changed; ++round) {
    changed = false;
    for (std::size_t i = 0; i < pendings.size(); ++i) {
      deadline_.poll();
      Term next = right_sides[i];
      substitute({&next, 1});
      changed = std::exchange(definitions_[pendings[i]], next) != next || changed;
    }
  }
}

}  // namespace fenceline::graph
