#pragma once

#include <map>

#include "solve/bounds/bounds.hpp"

namespace fenceline::solve {

/// Tells whether the axioms forbid the cycles of some edges of one graph. It sees more than
/// `cat::Properties` can, since it knows the events' labels and addresses.
class CycleTest {
 public:
  /// The edges to be tested are of two kinds. An edge from a write to a read stands for `rf`. An edge in
  /// `data` stands for a value that flows from a read into a write. Such an edge counts for `sdep` too, since
  /// a dependency that is not real brings no new value into a cycle.
  CycleTest(Bounds& bounds, const BitMatrix& data) : bounds_(bounds), data_(data) {}

  /// Whether the relation of one `acyclic` axiom contains all of `edges`, in any execution that has them.
  bool forbids_cycles_of(const BitMatrix& edges);

 private:
  /// The edges that the relation `root` is sure to contain, in an execution that has them.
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
