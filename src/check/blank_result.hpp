#pragma once

#include <fenceline/result.hpp>

#include "check/context.hpp"

namespace fenceline::checks {

/// A result that describes the test, and in which each question of the options is undecided. Throws `Error`
/// for a question that there is not.
Result blank_result(const Context& context);

}  // namespace fenceline::checks
