#pragma once

#include "solve/problem.hpp"

namespace fenceline::solve {

/// A condition that some answer to `request` meets whenever there is one, with the same observed values:
/// threads that nothing tells apart make their first writes in the order of their numbers.
graph::Term symmetry_breaker(Problem& problem, const Request& request);

}  // namespace fenceline::solve
