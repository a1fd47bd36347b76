#pragma once

#include "solve/problem.hpp"

namespace fenceline::solve {

// Some values can be anything, so the states that show them cannot all be listed. These say which executions
// a listing keeps to.

/// That each undefined value which can matter to `request` is 0.
graph::Term undefined_values_are_zero(Problem& problem, const Request& request);

/// A cycle of data dependencies and reads-from can justify any value. If `execution` has such a cycle on
/// which no read has a constant of the test, returns a condition that is true of every execution in which
/// that cycle has none.
std::optional<graph::Term> values_out_of_thin_air(Problem& problem, const graph::Solution& solution);

}  // namespace fenceline::solve
