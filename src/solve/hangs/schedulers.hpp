#pragma once

#include "solve/hangs/repetition.hpp"

namespace fenceline::solve {

/// Whether the two schedulers may leave every preempted thread as it is, for ever.
Term keeps_promises(graph::EventGraph& graph, const Repetition& repetition, Scheduler workgroups,
                    Scheduler subgroups);

}  // namespace fenceline::solve
