#pragma once

#include "solve/z3/lemma_copies.hpp"

namespace fenceline::solve {

/// Finds executions with Z3. One solver, with all that it has learned, serves every request about a graph.
class Z3Engine {
 public:
  Z3Engine(Problem& problem, Workspace& workspace) : problem_(problem), encoding_(problem, workspace) {}

  /// Visits the executions that `request` asks for, and returns true if the visitor saw them all. No
  /// execution makes a term of `excluded` true. The visitor may reject an execution by adding such a term;
  /// other executions with the same observed values can then still be found.
  bool search(const Request& request, const Visitor& visit, std::vector<graph::Term>& excluded);

 private:
  /// Whether there is a candidate. The first search that turns out to be hard gets more clauses to help it.
  bool solve(Literal asked, std::span<const graph::Term> cone);
  void learn_from_an_easy_goal(std::span<const graph::Term> cone);
  /// Whether the candidate is an answer. If not, a clause now rules it out.
  bool accept(graph::Term goal, std::span<const graph::Term> goal_cone, graph::Solution& candidate);

  Problem& problem_;
  Encoding encoding_;
  LemmaCopies copies_{problem_, encoding_};
  /// How many candidates have been turned down.
  std::size_t refuted_ = 0;
  bool has_been_hard_ = false;
};

}  // namespace fenceline::solve
