#pragma once

#include "solve/problem.hpp"

namespace fenceline::solve {

/// A cycle of data dependencies and reads-from can justify any value, so the states cannot all be listed. If
/// `execution` has such a cycle on which no read has a constant of the test, returns a condition that is true
/// of every execution in which that cycle has none.
std::optional<graph::Term> arbitrary_values(Problem& problem, const graph::Execution& execution);

}  // namespace fenceline::solve
