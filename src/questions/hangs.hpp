#pragma once

#include "questions/question.hpp"

namespace fenceline::questions {

/// Whether the execution in the evaluator can go on for ever as it is, with some thread stuck.
bool hangs(const Promises& promises, cat::Evaluator& evaluator);

}  // namespace fenceline::questions
