#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

/// Whether every parked lane waits, with all that took its arm, for a lane that is stuck in the other arm.
Term parks_for_stuck_lanes(graph::EventGraph& graph, const Deadline& deadline);

}  // namespace fenceline::checks
