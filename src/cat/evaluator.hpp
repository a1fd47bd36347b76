#pragma once

#include "cat/evaluation.hpp"
#include "execution/execution.hpp"
#include "support/deadline.hpp"

namespace fenceline::cat {

/// Evaluates a model's relations on an execution. It takes nothing from the engine that found the execution,
/// so it can check that engine.
///
/// A relation is computed when it is first asked for. It is kept for the next execution if that differs only
/// in choices that the relation does not depend on, which makes a long listing of states cheap.
class Evaluator final : public Evaluation {
 public:
  Evaluator(const Model& model, const Deadline& deadline);

  /// The execution must stay as it is for as long as this is asked about it.
  void load(const Execution& execution);
  [[nodiscard]] const Execution& execution() const { return *execution_; }
  [[nodiscard]] const Model& model() const override { return model_; }

  /// Valid until the next `load`.
  const BitMatrix& value(NodeId id) override {
    if (slots_[id].value == nullptr) compute_node(id);
    return *slots_[id].value;
  }
  const BitMatrix& value(Base base) { return value(model_.node_of(base)); }
  bool is_empty(NodeId id) { return &value(id) == &nothing_; }
  /// Whether a relation could be different with another choice of `rf`, `co` or the fence order.
  bool depends_on_choices(NodeId id);

  /// Whether an axiom is kept, or a flag is raised.
  bool holds(const Check& check) { return is_empty(check.node) == check.when_empty; }
  bool is_consistent();

  Rounds rounds(NodeId id) override;
  int cost_of(const Fact& fact) override;

 private:
  /// A bit for each of the chosen relations.
  using Choices = std::uint8_t;

  struct Slot {
    /// Null until it is computed. Then its own storage, an operand's, or `nothing_` if it is empty.
    const BitMatrix* value = nullptr;
    Choices depends_on = 0;
    BitMatrix storage;
  };

  void forget(Choices changed);
  void compute_node(NodeId id);
  void compute_operator(NodeId id);
  void compute_group(NodeId id);
  /// An empty result must be `nothing_` itself.
  void keep(NodeId id, const BitMatrix& result, Choices depends_on);
  void keep_scratch(NodeId id, Choices depends_on);

  const Model& model_;
  const Deadline& deadline_;
  const Execution* execution_ = nullptr;
  /// A copy of an earlier execution that differs from this one only in its choices.
  Execution alike_;
  std::array<BitMatrix, chosen_base_count> chosen_;
  std::vector<Slot> slots_;
  /// The nodes that are computed, and depend on some choice.
  std::vector<NodeId> varying_;
  BitMatrix nothing_;
  BitMatrix scratch_;
  int depth_ = 0;
};

}  // namespace fenceline::cat
