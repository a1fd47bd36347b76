#pragma once

#include <map>

#include "cat/evaluator.hpp"

namespace fenceline::cat {

/// That a relation has a pair.
struct Fact {
  NodeId node;
  std::size_t from = 0;
  std::size_t to = 0;
  /// Inside a recursive definition, the round of its solution that has the pair; 0 for the last.
  std::size_t round = 0;

  /// A number that is the same for equal facts, whatever their round.
  [[nodiscard]] std::uint64_t key() const { return (node << 40U) | (from << 20U) | to; }
};

/// Says why the execution in an evaluator has a pair, or lacks it, one operator at a time. The clauses that
/// Z3 learns and the reasons that `explain` prints both come from here. Valid while the execution is
/// unchanged.
class Tracer {
 public:
  struct Grounds {
    std::vector<Fact> present;
    std::vector<Fact> absent;
  };

  explicit Tracer(Evaluator& evaluator)
      : evaluator_(evaluator), bounds_(evaluator.bounds()), model_(bounds_.model()) {}

  /// What a pair of an operator follows from. For a closure it is a shortest path, in order. Following the
  /// present facts always ends at base relations.
  Grounds why(const Fact& fact);
  /// What keeps a pair of running events out of an operator, in any execution. Following the absent facts can
  /// lead back to this one, which then needs no further reason.
  Grounds why_not(const Fact& fact);

 private:
  const BitMatrix& value(NodeId id, std::size_t round = 0);
  const std::vector<std::vector<BitMatrix>>& rounds(NodeId id);
  bool holds(const Fact& fact) { return value(fact.node, fact.round).has(fact.from, fact.to); }
  bool is_sure(const Fact& fact) { return bounds_.must(fact.node).has(fact.from, fact.to); }
  /// A pair of an operand of `fact`.
  [[nodiscard]] Fact part(const Fact& fact, NodeId operand, std::size_t from, std::size_t to) const;
  /// Of two facts that would both do, the one that depends on less.
  Fact simpler(const Fact& first, const Fact& second);
  std::vector<Fact> through_middle(const Fact& fact);
  std::vector<Fact> missing_links(const Fact& fact);
  std::vector<Fact> cut(const Fact& fact);

  Evaluator& evaluator_;
  Bounds& bounds_;
  const Model& model_;
  std::map<std::size_t, std::vector<std::vector<BitMatrix>>> rounds_;
};

}  // namespace fenceline::cat
