#pragma once

#include <fenceline/result.hpp>

#include "check/context.hpp"

namespace fenceline::checks {

/// Answers the expectation lines of a Khronos test. There is one of `queries` for each, or none at all.
void answer_queries(const Context& context, std::vector<Query>& queries);

}  // namespace fenceline::checks
