#pragma once

#include "graph/unroll.hpp"

namespace fenceline::graph {

/// Adds a `Wake`, with a choice of whether it happens, for each `notify_one` and each sleep of another thread
/// that it may end.
void add_wakes(EventGraph& graph, const Wakeups& wakeups);

/// Whether the step is a `notify_one`.
bool notifies_one(const EventGraph& graph, const Step& step);

}  // namespace fenceline::graph
