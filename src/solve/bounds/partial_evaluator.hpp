#pragma once

#include "cat/evaluation.hpp"
#include "solve/bounds/bounds.hpp"

namespace fenceline::solve {

/// The two bounds on a partial execution: `Lower` has what is sure to hold, and `Upper` what still can.
enum class Side : std::uint8_t { Lower, Upper };

/// Evaluates a model's relations on the events of a graph while a search makes its choices. For a partial
/// execution it gives the pairs that are sure to hold and those that still can. A relation is computed when
/// it is asked for, and kept until something that it depends on is set to another value.
class PartialEvaluator {
 public:
  /// With `shortcuts`, a relation whose bounds agree is taken from them.
  PartialEvaluator(Bounds& bounds, bool shortcuts);

  [[nodiscard]] Bounds& bounds() const { return bounds_; }

  void set_running(Side side, const BitMatrix& running);
  /// Sets a base relation. That is needed for the chosen relations, and for any other whose two bounds
  /// differ. Pairs of events that do not run are ignored.
  void set(Side side, Base base, const BitMatrix& relation);
  /// Says whether the lower side is a whole execution. If so, it serves as the upper side too.
  void set_exact(bool exact);

  /// Valid until the next `set`.
  const BitMatrix& value(cat::NodeId id, Side side = Side::Lower) {
    if (exact_) side = Side::Lower;
    Slot& slot = half(side).slots[id];
    if (slot.stamp < changed_at_[slot.inputs]) update(id, side);
    return *slot.value;
  }
  bool is_empty(cat::NodeId id, Side side = Side::Lower) { return &value(id, side) == &bounds_.nothing(); }
  /// The pairs of events that both run.
  [[nodiscard]] const BitMatrix& both_run(Side side) const {
    return halves_[static_cast<std::size_t>(side)].both_run;
  }

  /// Whether the axiom fails, however the execution is completed.
  bool breaks(const cat::Check& axiom) {
    return axiom.when_empty ? !is_empty(axiom.node) : is_empty(axiom.node, Side::Upper);
  }
  bool is_consistent();

  /// The relations of the recursive group of `id` after each round of its solution, starting from nothing.
  cat::Rounds rounds(cat::NodeId id, Side side = Side::Lower);

 private:
  /// The cached value of one relation, which is stale if one of `inputs` has changed since `stamp`.
  struct Slot {
    /// Points to `storage`, to an operand's value or to a bound; and always to `Bounds::nothing` if the
    /// relation is empty.
    const BitMatrix* value = nullptr;
    std::uint64_t stamp = 0;
    Inputs inputs = all_inputs;
    BitMatrix storage;
  };
  struct Half {
    BitMatrix running;
    BitMatrix both_run;
    std::array<BitMatrix, base_count> bases;
    std::vector<Slot> slots;
  };

  Half& half(Side side) { return halves_[static_cast<std::size_t>(side)]; }
  void touch(Inputs inputs);
  void update(cat::NodeId id, Side side);
  /// Updates all that a node depends on in order, operands first, where recursion would go too deep.
  void update_from_below(cat::NodeId id);
  void keep(cat::NodeId id, Side side, const BitMatrix& result);
  const BitMatrix& of_operator(const cat::Node& node, Side side, BitMatrix& storage);

  Bounds& bounds_;
  const cat::Model& model_;
  bool shortcuts_;
  bool exact_ = true;
  int depth_ = 0;
  std::array<Half, 2> halves_;
  std::uint64_t clock_ = 1;
  /// For each set of inputs, when one of them last changed.
  std::array<std::uint64_t, all_inputs + 1> changed_at_{};
};

}  // namespace fenceline::solve
