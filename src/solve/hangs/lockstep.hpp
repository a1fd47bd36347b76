#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// Whether every parked lane waits, with all that took its arm, for a lane that is stuck in the other arm.
Term parks_for_stuck_lanes(graph::EventGraph& graph, const Deadline& deadline);

}  // namespace fenceline::solve
