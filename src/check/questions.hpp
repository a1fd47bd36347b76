#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

/// Gives each question that the options ask the verdict "unknown" in `result`. Throws `Error` for one that
/// there is not.
void open_questions(const Context& context, Result& result);

}  // namespace fenceline::checks
