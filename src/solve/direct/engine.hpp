#pragma once

#include "solve/problem.hpp"

namespace fenceline::solve {

/// Ends a direct search that has gone too long without finding anything.
struct OverBudget {};

/// Finds executions without a solver. Returns true if the visitor saw them all. `budget` limits the steps of
/// the search, and each execution that is found adds an eighth of it. Throws `OverBudget` and `NeedsZ3`.
bool search_directly(Problem& problem, const Request& request, const Visitor& visit,
                     std::optional<std::size_t> budget);

}  // namespace fenceline::solve
