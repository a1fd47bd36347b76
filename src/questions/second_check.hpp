#pragma once

#include "questions/engine.hpp"

namespace fenceline::questions {

/// Checks what an engine gives out, with nothing of that engine's: that it is an execution, that it starts
/// with the task's prefix, that the model allows it, and that it answers the question.
class SecondCheck {
 public:
  SecondCheck(const Task& task, const cat::Model& model);
  explicit SecondCheck(const Task& task) : SecondCheck(task, task.model) {}

  /// Returns an evaluator that holds the execution until the next call. Throws `InternalError` if it fails.
  cat::Evaluator& confirm(const Question& question, const Execution& execution);

 private:
  const Task& task_;
  cat::Evaluator evaluator_;
};

}  // namespace fenceline::questions
