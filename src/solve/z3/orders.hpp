#pragma once

#include <map>

#include "solve/problem.hpp"
#include "solve/z3/formulas.hpp"

namespace fenceline::solve {

/// Encodes one of the chosen orders: coherence, or that of the SC fences.
///
/// A pair gets a variable only when something mentions it. A small group of events gets all its pairs and its
/// transitivity at once. In a large one, a solution's pairs are extended to an order, and a clause is learned
/// if they cannot be; so 256 fences need no 16 million clauses.
class OrderEncoding {
 public:
  OrderEncoding(Base base, Problem& problem, Sat& sat, Formulas& formulas);

  /// A group of medium size starts as a large one. But a proof that needs its transitivity can take
  /// exponentially long without it, and never offer a solution to learn it from. So a hard search asks for
  /// it.
  void close_medium_groups();

  Literal holds(std::size_t from, std::size_t to);
  /// Gives each pair a variable, and returns a literal for each.
  Literals all_pairs();
  /// Sets this order in `solution` from Z3's last model. If the model's pairs cannot be extended to an order,
  /// adds clauses that rule them out, and returns false.
  bool extract(graph::Solution& solution);

 private:
  /// Whether the order can relate the two events: both run and, for coherence, they write one location.
  Literal comparable(std::size_t from, std::size_t to);
  /// Like `holds`, except for an open pair of a total order. There it is the pair's bare variable, which has
  /// a value even if the events are not `comparable`.
  Literal edge(std::size_t from, std::size_t to);
  /// Requires transitivity in the groups of these sizes.
  void close_groups(std::size_t smallest, std::size_t largest);
  void require_transitivity(std::size_t from, std::size_t middle);
  Literals negated_path(const BitMatrix& edges, std::size_t from, std::size_t to);

  Base base_;
  Problem& problem_;
  const graph::Relations& relations_;
  Sat& sat_;
  Formulas& formulas_;
  bool total_;
  /// The pairs that the bounds leave to the search.
  BitMatrix open_;
  std::map<std::pair<std::size_t, std::size_t>, Literal> variables_;
};

}  // namespace fenceline::solve
