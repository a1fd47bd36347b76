#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

/// The common causes that the first race of a witness has: a plain variable in a spin loop, a scope that is
/// too narrow, a missing `coherent`.
std::vector<std::string> race_causes(const Context& context, cat::Evaluator& witness);

}  // namespace fenceline::checks
