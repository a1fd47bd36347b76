#pragma once

#include <vector>

#include "program/program.hpp"

namespace fenceline {

/// For each instruction, whether lanes that run `body` from these registers may disagree at it, if it is a
/// branch. `rejoin` has the post-dominators. Past `steps` instructions it gives up, and says that all may.
std::vector<bool> divergent_branches(const Body& body, const std::vector<std::size_t>& rejoin,
                                     std::vector<std::vector<Value>> lanes, std::size_t steps);

}  // namespace fenceline
