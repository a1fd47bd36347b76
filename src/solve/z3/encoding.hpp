#pragma once

#include <unordered_map>

#include "cat/evaluation.hpp"
#include "solve/z3/orders.hpp"

namespace fenceline::solve {

/// The candidate executions of a graph as a formula: control flow, values, reads-from and the orders. The
/// model's own relations are not in it.
class Encoding {
 public:
  Encoding(Problem& problem, Workspace& workspace);

  Sat& sat() { return sat_; }
  Formulas& formulas() { return formulas_; }
  Literal runs(std::size_t event) { return running_[event]; }
  /// For a base relation, its definition. For any other, a variable that only learned clauses constrain.
  Literal holds(const cat::Fact& fact);
  /// Passes on what has been found out about the dependencies that are real in some executions only.
  void learn_rulings();
  /// Literals whose values tell every two executions apart.
  Literals identifying();

  /// Fills in all but the `Related` terms, and what depends on them, from the last solution. Returns false if
  /// that is no candidate, having learned why.
  bool extract(std::span<const graph::Term> cone, graph::Solution& solution);

 private:
  using Sources = std::vector<std::pair<std::size_t, Literal>>;

  void encode_variable(const graph::Variable& variable, const BitMatrix& read_from);
  void encode_read(graph::EventId read, const BitMatrix& read_from);
  void encode_final(const graph::Variable& variable);
  Literal base_literal(Base base, std::size_t from, std::size_t to);
  Literal variable_for(const cat::Fact& fact);

  Problem& problem_;
  graph::EventGraph& graph_;
  const graph::Relations& relations_;
  Sat sat_;
  Formulas formulas_;
  OrderEncoding coherence_;
  OrderEncoding fence_order_;
  Literals running_;
  /// For each read, the writes that it may read from.
  std::vector<Sources> sources_;
  /// The choices of the threads, and of the final writes.
  Literals choices_;
  std::unordered_map<std::uint64_t, Literal> facts_;
  std::size_t rulings_learned_ = 0;
};

}  // namespace fenceline::solve
