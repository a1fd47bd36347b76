#pragma once

#include <functional>

#include "explore/leaves/execution_builder.hpp"

namespace fenceline::explore {

/// Gives each read that has guessed a source with its value, in each possible way, and calls `visit`. An
/// execution is visited from only one of the leaves that can be completed to it.
void for_each_fulfilment(State& state, const std::function<void()>& visit);

/// Adds to an execution with its dependencies the `sdep` edges that lie on cycles with `rf`, and that are
/// sure to be real. Returns a read whose dependency may close such a cycle and may not be real, if there is
/// one.
std::optional<std::size_t> add_real_dependencies(const State& state, ExecutionBuilder& builder,
                                                 Execution& execution);

}  // namespace fenceline::explore
