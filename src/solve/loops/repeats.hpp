#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// How many repeats of one loop are enough to show every final state, race, failed assertion and hang. The
/// number is valid only once every execution that reaches a bound has more repeats than that. Nothing, if no
/// number can be shown to be enough.
std::optional<int> repeats_that_matter(const Context& context, Solver& solver);

/// Whether the loop that a thread stops in has repeated itself more than `count` times.
Term repeats_more_than(graph::EventGraph& graph, const Stop& stop, int count);

}  // namespace fenceline::solve
