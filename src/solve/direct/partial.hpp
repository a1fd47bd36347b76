#pragma once

#include "solve/direct/valuation.hpp"
#include "solve/problem.hpp"

namespace fenceline::solve {

/// Some of the choices of an execution, with what follows from them. Copying one onto another of the same
/// graph allocates nothing.
struct Partial {
  Valuation valuation;
  /// The variables that are yet to be chosen, the next one last.
  std::vector<graph::VariableId> unchosen;
  /// The events that are sure to run, and those that may.
  BitMatrix running;
  BitMatrix may_run;
  /// For each chosen relation, the pairs that it has, and those that it still may. An order is kept
  /// transitive.
  std::array<BitMatrix, chosen_base_count> lower;
  std::array<BitMatrix, chosen_base_count> upper;
  /// For each order, the pairs that it is sure to be able to relate: both events run and, for coherence, they
  /// write one location.
  std::array<BitMatrix, chosen_base_count> comparable;
  /// Whether all guards and addresses are known, so that `running`, `may_run` and `comparable` are final.
  bool shape_known = false;

  Partial() = default;
  Partial(Problem& problem, std::vector<graph::Term> cone);

  /// These two give a relation out to be changed.
  BitMatrix& has(Base base) { return lower[unsettle(base)]; }
  BitMatrix& may_have(Base base) { return upper[unsettle(base)]; }

  /// Works out what the choices imply, short of the model's axioms. Returns false if they contradict each
  /// other.
  bool settle(Problem& problem, BitMatrix& scratch);
  /// Sets `result` to the pairs of an order that are yet to be chosen.
  void undecided(Base order, BitMatrix& result) const;
  /// The number of those pairs in all the orders. Two events that can go either way count twice.
  std::size_t open_pairs(BitMatrix& scratch) const;
  /// A read that has no value yet. Once all sources are chosen, its value depends on itself.
  [[nodiscard]] std::optional<graph::VariableId> unknown_read(const graph::EventGraph& graph) const;
  /// Whether the choices that are left give so few executions that to evaluate the model on this part of them
  /// costs more than it can save.
  [[nodiscard]] bool has_few_completions(const graph::EventGraph& graph, std::size_t open_pairs) const;

 private:
  /// Returns the relation's index.
  std::size_t unsettle(Base base) {
    is_settled_[static_cast<std::size_t>(base)] = false;
    return static_cast<std::size_t>(base);
  }
  void update_shape(Problem& problem, BitMatrix& scratch);
  bool settle_order(const graph::Relations& relations, Base order, BitMatrix& scratch);

  /// For each order, whether `settle_order` would find nothing new.
  std::array<bool, chosen_base_count> is_settled_{};
};

inline constexpr std::array orders = {Base::Coherence, Base::FenceOrder};

}  // namespace fenceline::solve
