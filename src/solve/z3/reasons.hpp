#pragma once

#include "cat/tracer.hpp"
#include "solve/bounds/partial_evaluator.hpp"

namespace fenceline::solve {

/// Says why the candidate in an evaluator has a pair, or lacks it, in a way that holds for every execution of
/// the graph. What the bounds settle needs no reason. Valid while the candidate is unchanged.
class Reasons final : cat::Evaluation {
 public:
  explicit Reasons(PartialEvaluator& evaluator)
      : evaluator_(evaluator), bounds_(evaluator.bounds()), model_(bounds_.model()), tracer_(*this) {}

  /// See `cat::Tracer::why`.
  cat::Grounds why(const cat::Fact& fact) { return tracer_.why(fact); }
  /// Why an operator lacks a pair whose events both run, in terms of its operands. Following the absent facts
  /// can lead back to this fact, which then needs no further reason.
  cat::Grounds why_not(const cat::Fact& fact);

 private:
  [[nodiscard]] const cat::Model& model() const override { return model_; }
  const BitMatrix& value(cat::NodeId id) override { return evaluator_.value(id); }
  cat::Rounds rounds(cat::NodeId id) override { return evaluator_.rounds(id); }
  int cost_of(const cat::Fact& fact) override;

  /// For a pair that a sequence, `domain` or `range` lacks: one absent fact for each event through which it
  /// could hold.
  std::vector<cat::Fact> missing_links(const cat::Fact& fact);
  std::vector<cat::Fact> cut(const cat::Fact& fact);

  PartialEvaluator& evaluator_;
  Bounds& bounds_;
  const cat::Model& model_;
  cat::Tracer tracer_;
};

}  // namespace fenceline::solve
