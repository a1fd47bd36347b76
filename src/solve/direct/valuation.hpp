#pragma once

#include <optional>

#include "graph/event_graph.hpp"

namespace fenceline::solve {

/// What a partial execution knows about the terms of its graph.
///
/// A term gets its value either from its operands, once they have theirs, or because a goal or a choice
/// assumes it. An assumed term stays open until its operands confirm the value.
class Valuation {
 public:
  Valuation() = default;
  /// `cone` has the terms that matter, operands first.
  Valuation(const graph::EventGraph& graph, std::vector<graph::Term> cone);

  [[nodiscard]] bool is_known(graph::Term term) const { return known_[term] != 0; }
  [[nodiscard]] bool is_true(graph::Term term) const { return is_known(term) && values_[term] != 0; }
  [[nodiscard]] bool is_false(graph::Term term) const { return is_known(term) && values_[term] == 0; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }
  [[nodiscard]] std::span<const std::uint8_t> known() const { return known_; }

  /// `assume`, `copy` and `propagate` return false on a contradiction with what is known.
  bool assume(graph::Term term, Value value);
  /// Makes `target` the value of `source`, wrapped to its own type.
  bool copy(graph::Term target, graph::Term source);
  /// Works out all that follows.
  bool propagate();
  /// The variables with no value yet that are needed to compute one of `roots`, to finish a copy, or to
  /// confirm an assumption.
  [[nodiscard]] std::vector<graph::Term> awaited(std::vector<graph::Term> roots) const;

 private:
  /// The value that the operands give a term, if they do yet.
  [[nodiscard]] std::optional<Value> value_from_operands(graph::Term term) const;
  /// Passes the assumed value of a term on to the operands that it determines.
  bool pass_to_operands(graph::Term term);

  const graph::EventGraph* graph_ = nullptr;
  std::vector<Value> values_;
  std::vector<std::uint8_t> known_;
  /// The operators that their operands have not settled, and the copies whose sources are unknown.
  std::vector<graph::Term> open_;
  std::vector<std::pair<graph::Term, graph::Term>> copies_;
  bool changed_ = true;
};

}  // namespace fenceline::solve
