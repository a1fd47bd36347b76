#pragma once

#include <vector>

#include "program/program.hpp"

namespace fenceline {

/// For each branch of `body`, whether the lanes of a subgroup may take it differently. The result is indexed
/// by instruction. `lanes` has each lane's initial registers, and `rejoin` is `Flow::rejoin`. After running
/// `steps` instructions the analysis gives up, and says that every branch may diverge.
std::vector<bool> divergent_branches(const Body& body, const std::vector<std::size_t>& rejoin,
                                     std::vector<std::vector<Value>> lanes, std::size_t steps);

}  // namespace fenceline
