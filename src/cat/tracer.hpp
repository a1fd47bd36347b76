#pragma once

#include <map>

#include "cat/evaluation.hpp"

namespace fenceline::cat {

/// Says why an execution has a pair, one operator at a time. The reasons that `explain` prints and the
/// clauses that Z3 learns both come from here. Valid while the execution is unchanged.
class Tracer {
 public:
  explicit Tracer(Evaluation& evaluation) : evaluation_(evaluation), model_(evaluation.model()) {}

  /// What a pair of an operator follows from. For a closure it is a shortest path, in order. Following the
  /// present facts always ends at base relations.
  Grounds why(const Fact& fact);

  bool holds(const Fact& fact) { return value(fact.node, fact.round).has(fact.from, fact.to); }
  /// Of two facts that would both do, the one that costs less.
  Fact simpler(const Fact& first, const Fact& second) {
    return evaluation_.cost_of(second) < evaluation_.cost_of(first) ? second : first;
  }

 private:
  const BitMatrix& value(NodeId id, std::size_t round);
  /// A pair of an operand of `fact`.
  [[nodiscard]] Fact part(const Fact& fact, NodeId operand, std::size_t from, std::size_t to) const;
  std::vector<Fact> through_middle(const Fact& fact);

  Evaluation& evaluation_;
  const Model& model_;
  /// By the first node of the group.
  std::map<std::size_t, Rounds> rounds_;
};

}  // namespace fenceline::cat
