#pragma once

#include <span>
#include <vector>

#include "graph/relations.hpp"

namespace fenceline::graph {

/// What a search chooses for a graph: a value for each term, and the chosen relations. It stands for one
/// candidate `Execution`.
struct Solution {
  /// The value of each term that the graph's events, steps and stops have, or that the goal has.
  std::vector<Value> values;
  /// The events that run, and the chosen relations among them.
  BitMatrix running;
  std::array<BitMatrix, chosen_base_count> chosen;

  [[nodiscard]] bool is_true(Term term) const { return values[term] != 0; }
  [[nodiscard]] bool runs(std::size_t event) const { return running.has(event, event); }
  [[nodiscard]] const BitMatrix& relation(Base base) const { return chosen[static_cast<std::size_t>(base)]; }
  BitMatrix& relation(Base base) { return chosen[static_cast<std::size_t>(base)]; }
  /// Gives values to more terms, which must have no `Related` in them.
  void evaluate_also(const EventGraph& graph, std::span<const Term> roots);
  [[nodiscard]] const Stop& stop_of(const EventGraph& graph, ThreadId thread) const;
};

/// The value of a term that is not a leaf, from those of its operands.
Value evaluate(const EventGraph& graph, Term term, std::span<const Value> values);

}  // namespace fenceline::graph
