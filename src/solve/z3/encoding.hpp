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
  /// The literal that says that a relation has a pair. It is exact for a base relation, and where the bounds
  /// settle the pair. Otherwise it is a variable that only learned clauses constrain.
  Literal holds(const cat::Fact& fact);
  /// Adds a clause for each new decision about a conditional dependency. See `RealDependencies`.
  void learn_decisions();
  /// See `OrderEncoding::close_medium_groups`.
  void close_medium_groups();
  /// Literals whose values tell every two executions apart.
  Literals identifying();

  /// Reads `solution` from Z3's last model, with a value for each term of `cone`. The values of `Related`
  /// terms, and of terms built on them, are not valid yet. Returns false, having added a clause against it,
  /// if the model's pairs of an order cannot be extended to an order.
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
  /// The literals of the `Choice` variables, and those that pick the last write to each observed cell.
  Literals choices_;
  std::unordered_map<std::uint64_t, Literal> facts_;
  std::size_t decisions_learned_ = 0;
};

}  // namespace fenceline::solve
