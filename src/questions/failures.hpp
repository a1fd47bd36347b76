#pragma once

#include "questions/question.hpp"

namespace fenceline::questions {

/// The first failure that counts. Those that a thread makes by itself come first. Then come the uses of
/// memory that is another workgroup's, whose life is over, or that nothing has set.
std::optional<Execution::Failure> first_failure(const FailsAssertion& question, cat::Evaluator& evaluator);

}  // namespace fenceline::questions
