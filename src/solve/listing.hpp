#pragma once

#include "solve/problem.hpp"

namespace fenceline::solve {

// Some values can be anything, so the states that show them cannot all be listed. These say which executions
// a listing keeps to.

/// The condition that every undefined number that can matter to `request` is 0.
graph::Term undefined_values_are_zero(Problem& problem, const Request& request);

/// A cycle of data dependencies and reads-from can justify any value, so a listing keeps to the constants
/// that occur in the test. If `solution` has such a cycle on which no read returns one of those constants,
/// this returns a condition that describes all such solutions with that cycle, for the caller to exclude.
std::optional<graph::Term> values_out_of_thin_air(Problem& problem, const graph::Solution& solution);

}  // namespace fenceline::solve
