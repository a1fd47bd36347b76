#pragma once

#include "graph/unroll.hpp"

namespace fenceline::graph {

/// Lets each `notify_one` end any sleep of another thread, which then goes on only after it.
void add_wakes(EventGraph& graph, const Wakeups& wakeups);

/// Whether the step is a `notify_one`.
bool notifies_one(const EventGraph& graph, const Step& step);

}  // namespace fenceline::graph
