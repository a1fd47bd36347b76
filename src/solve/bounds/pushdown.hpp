#pragma once

#include "solve/bounds/partial_evaluator.hpp"

namespace fenceline::solve {

/// Works out what a model's axioms demand of the chosen relations.
class Pushdown {
 public:
  /// If `partial` is set, the results hold for the executions that extend the partial execution in it. If it
  /// is null, they hold for all executions.
  Pushdown(Bounds& bounds, PartialEvaluator* partial);

  void run();
  /// `forbidden` has pairs that no consistent execution has. `required` has pairs that every consistent
  /// execution has, if both events run.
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
  /// `divide_by_second` sets `scratch_` to each (a, b) for which some (b, c) is in `second` and (a, c) is in
  /// `pairs`. `divide_by_first` sets it to each (b, c) for which some (a, b) is in `first` and (a, c) is in
  /// `pairs`.
  void divide_by_second(const BitMatrix& pairs, const BitMatrix& second);
  void divide_by_first(const BitMatrix& pairs, const BitMatrix& first);

  Bounds& bounds_;
  const cat::Model& model_;
  PartialEvaluator* partial_;
  /// If so, a division goes only through a third event that runs whenever one end of the resulting pair does.
  bool events_may_not_run_;
  Demands forbidden_;
  Demands required_;
  BitMatrix scratch_;
  BitMatrix inverse_;
  BitMatrix widened_;
};

/// Narrows the bounds of the chosen relations to what the axioms leave of them.
void tighten(graph::Relations& relations, Bounds& bounds);

}  // namespace fenceline::solve
