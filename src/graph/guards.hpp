#pragma once

#include "graph/relations.hpp"

namespace fenceline::graph {

/// Sets `compatible`, `implies`, `implied_by` and `unconditional` from the guards of the events.
void relate_guards(const EventGraph& graph, Relations& relations);

}  // namespace fenceline::graph
