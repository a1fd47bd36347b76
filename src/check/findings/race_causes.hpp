#pragma once

#include "cat/tracer.hpp"
#include "check/findings/narrator.hpp"

namespace fenceline::checks {

/// The common causes that a race has: a plain variable in a spin loop, a scope that is too narrow, a missing
/// `coherent`. `unrolling` is that of the narrator's graph.
std::vector<std::string> race_causes(const Context& context, const graph::Unrolling& unrolling,
                                     const Narrator& narrator, const cat::Fact& race);

}  // namespace fenceline::checks
