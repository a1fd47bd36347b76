#pragma once

#include "check/hangs/repetition.hpp"

namespace fenceline::checks {

/// Whether the two schedulers may leave every preempted thread as it is, for ever.
Term keeps_promises(graph::EventGraph& graph, const Repetition& repetition, Scheduler workgroups,
                    Scheduler subgroups);

}  // namespace fenceline::checks
