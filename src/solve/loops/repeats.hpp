#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// How many repeated iterations of one loop are enough for every final state, race, failed assertion and
/// hang. It holds once no execution reaches a bound with fewer. Nothing, if no number can be shown to be
/// enough.
std::optional<int> repeats_that_matter(const Context& context, Solver& solver);

/// Whether the loop that a thread stops in has repeated itself more than `count` times.
Term repeats_more_than(graph::EventGraph& graph, const Stop& stop, int count);

}  // namespace fenceline::solve
