#pragma once

#include <vector>

#include "program/program.hpp"

namespace fenceline::checks {

/// All that the threads compute from the subgroup size and their own ids, such as `gl_SubgroupID`. Two sizes
/// with equal lists give the code the same values everywhere.
std::vector<Value> values_from_size(const Program& program, int size);

/// Whether the code has a subgroup operation or a subgroup scope.
bool names_subgroups(const Program& program);

}  // namespace fenceline::checks
