#pragma once

#include <map>

#include "solve/bounds/bounds.hpp"

namespace fenceline::solve {

/// Tells whether the axioms forbid the cycles of some edges of one graph. It sees more than
/// `cat::Properties` can, since it knows the events' labels and addresses.
class CycleTest {
 public:
  /// An edge from a write to a read stands for reads-from. One of `data` stands for a value that flows from a
  /// read to a write. A dependency that is not real carries no new value, so `sdep` has those too.
  CycleTest(Bounds& bounds, const BitMatrix& data) : bounds_(bounds), data_(data) {}

  /// Whether one acyclicity axiom has all of `edges`.
  bool forbids_cycles_of(const BitMatrix& edges);

 private:
  /// The edges that a relation is sure to have, in an execution that has them.
  const BitMatrix& edges_in(cat::NodeId root);
  /// The operands that `from_operands` needs.
  [[nodiscard]] std::vector<cat::NodeId> needs(const cat::Node& node) const;
  BitMatrix from_operands(const cat::Node& node);

  Bounds& bounds_;
  const BitMatrix& data_;
  std::map<std::size_t, BitMatrix> known_;
};

/// Whether a consistent execution may have a cycle of `addr`, `data`, `ctrl` and reads-from.
bool may_have_dependency_cycle(Bounds& bounds);

}  // namespace fenceline::solve
