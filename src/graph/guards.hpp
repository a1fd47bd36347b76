#pragma once

#include "graph/relations.hpp"

namespace fenceline::graph {

/// Sets which events may run together, and which run only if others do.
void relate_guards(const EventGraph& graph, Relations& relations);

}  // namespace fenceline::graph
