#pragma once

#include <vector>

#include "cat/model.hpp"
#include "support/bit_matrix.hpp"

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

/// Facts that hold, and facts that do not, which together are the reason for something.
struct Grounds {
  std::vector<Fact> present;
  std::vector<Fact> absent;
};

/// The relations of a recursive group after each round of its solution, starting from nothing.
using Rounds = std::vector<std::vector<BitMatrix>>;

/// The values of a model's relations on one execution: all that the tracer needs.
class Evaluation {
 public:
  virtual ~Evaluation() = default;

  [[nodiscard]] virtual const Model& model() const = 0;
  virtual const BitMatrix& value(NodeId id) = 0;
  /// Those of the group of `id`.
  virtual Rounds rounds(NodeId id) = 0;
  /// How much a reason is burdened by this fact. It is 0 for one that no choice of an execution can change.
  virtual int cost_of(const Fact& fact) = 0;
};

}  // namespace fenceline::cat
