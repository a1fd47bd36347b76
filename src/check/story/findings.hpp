#pragma once

#include <fenceline/result.hpp>

#include "questions/question.hpp"

/// The findings of a real program, in the words of its source.
namespace fenceline::checks::story {

// Each describes the execution in the evaluator, which is a witness of its question.

Finding outcome_finding(cat::Evaluator& witness);
Finding failure_finding(const questions::FailsAssertion& assertion, cat::Evaluator& witness);
Finding flag_finding(const questions::RaisesFlag& flag, cat::Evaluator& witness);
Finding hang_finding(cat::Evaluator& witness);
Finding reordering_finding(cat::Evaluator& witness);

}  // namespace fenceline::checks::story
