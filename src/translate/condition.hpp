#pragma once

#include "program/program.hpp"

namespace fenceline::columns {

/// The `locations`, `filter` and final condition. `names` has one for each observed variable.
std::string write_condition(const Program& program, const std::vector<std::string>& names);

}  // namespace fenceline::columns
