#pragma once

#include "explore/leaves/execution_builder.hpp"

namespace fenceline::explore {

/// Adds to the builder's execution of a real program the `sdep` edges that lie on cycles with `rf`.
void add_real_dependencies_of_program(State& state, ExecutionBuilder& builder);

}  // namespace fenceline::explore
