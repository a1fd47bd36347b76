#pragma once

#include <string>
#include <vector>

#include "measure.hpp"

namespace fenceline::bench {

/// Compiles some kernels that have only barriers, with nvcc, into the folder. Then prints a line for each of
/// them and each number of blocks, and one for its broken form. Returns whether all answers were right.
bool measure_launches(const std::string& fenceline, const std::string& folder, const std::vector<int>& blocks,
                      const Limits& limits);

}  // namespace fenceline::bench
