#pragma once

#include "solve/bounds/partial_evaluator.hpp"

namespace fenceline::solve {

/// Works out what a model's axioms demand of the chosen relations.
class Pushdown {
 public:
  /// With `partial`, for the executions that extend the one that it holds; otherwise for all.
  Pushdown(Bounds& bounds, PartialEvaluator* partial);

  void run();
  /// Pairs that no consistent execution has, and pairs that each has if both events run.
  [[nodiscard]] const BitMatrix& forbidden(Base base) const { return found(forbidden_, base); }
  [[nodiscard]] const BitMatrix& required(Base base) const { return found(required_, base); }

 private:
  struct Demand {
    bool active = false;
    BitMatrix pairs;
  };
  using Demands = std::vector<Demand>;

  [[nodiscard]] const BitMatrix& found(const Demands& demands, Base base) const;
  const BitMatrix& lower(cat::NodeId id) {
    return partial_ != nullptr ? partial_->value(id) : bounds_.must(id);
  }
  const BitMatrix& upper(cat::NodeId id) {
    return partial_ != nullptr ? partial_->value(id, Side::Upper) : bounds_.may(id);
  }
  bool is_chosen(cat::NodeId id) { return (bounds_.inputs(id) & chosen_inputs) != 0; }
  void demand(Demands& demands, cat::NodeId id, const BitMatrix& pairs);
  void forbid_operands(const cat::Node& node, const BitMatrix& pairs);
  void forbid_in_closure(cat::NodeId id, const BitMatrix& pairs);
  void require_operands(const cat::Node& node, const BitMatrix& pairs);
  /// Sets `scratch_` to the pairs that `second` would extend to one of `pairs`; or that would extend `first`.
  void divide_by_second(const BitMatrix& pairs, const BitMatrix& second);
  void divide_by_first(const BitMatrix& pairs, const BitMatrix& first);

  Bounds& bounds_;
  const cat::Model& model_;
  PartialEvaluator* partial_;
  /// Whether the event that a pair is extended to may fail to run.
  bool guarded_;
  Demands forbidden_;
  Demands required_;
  BitMatrix scratch_;
  BitMatrix inverse_;
  BitMatrix widened_;
};

/// Narrows the bounds of the chosen relations to what the axioms leave of them.
void tighten(graph::Relations& relations, Bounds& bounds);

}  // namespace fenceline::solve
