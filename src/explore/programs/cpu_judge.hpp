#pragma once

#include "cat/evaluator.hpp"
#include "explore/leaves/compiled_execution.hpp"

namespace fenceline::explore {

/// Has the last word on a leaf, where a real program is checked under the model of a CPU.
///
/// The search runs under a model of C that allows all that the CPU does, and orders no more. So it meets each
/// fault that the CPU has. This runs the threads again to find their dependencies, compiles the execution,
/// and asks the CPU's model whether the fault is one of those.
class CpuJudge {
 public:
  CpuJudge(State& state, ExecutionBuilder& builder, const cat::Model& model, const Deadline& deadline);

  /// The builder has built another execution.
  void forget() { is_allowed_.reset(); }
  bool is_allowed();

  // The rest is about an execution that is allowed.
  /// It holds the compiled execution.
  cat::Evaluator& evaluator() { return evaluator_; }
  /// Compiles it again, once the builder's execution has been put into words.
  void take_words();
  /// Drops each fault that says that a use of an object is not ordered within its life, if this CPU orders
  /// it.
  void drop_ordered_uses(std::vector<machine::Fault>& faults);

 private:
  [[nodiscard]] bool has_dependencies() const { return model_.uses(Base::Address); }
  machine::Flows follow(std::set<machine::Address> watched_objects);

  State& state_;
  ExecutionBuilder& builder_;
  const cat::Model& model_;
  cat::Evaluator evaluator_;
  std::optional<bool> is_allowed_;
  std::optional<machine::Flows> flows_;
  Execution execution_;
};

}  // namespace fenceline::explore
