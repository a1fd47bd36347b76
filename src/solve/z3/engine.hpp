#pragma once

#include "solve/z3/lemma_copies.hpp"

namespace fenceline::solve {

/// Finds executions with Z3. One solver, with all that it has learned, serves every request about a graph.
class Z3Engine {
 public:
  Z3Engine(Problem& problem, Workspace& workspace) : problem_(problem), encoding_(problem, workspace) {}

  /// Returns true if the visitor saw them all. It may add to `excluded`, which are terms that no further
  /// execution is to make true; an execution for which it does so does not stand for its observed values.
  bool search(const Request& request, const Visitor& visit, std::vector<graph::Term>& excluded);

 private:
  /// Whether the candidate is an answer. If not, a clause now rules it out.
  bool accept(graph::Term goal, std::span<const graph::Term> goal_cone, graph::Solution& candidate);

  Problem& problem_;
  Encoding encoding_;
  LemmaCopies copies_{encoding_};
  /// The candidates that have been turned down.
  std::size_t refuted_ = 0;
};

}  // namespace fenceline::solve
