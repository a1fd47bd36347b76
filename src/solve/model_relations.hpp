#pragma once

#include "cat/model.hpp"
#include "graph/relations.hpp"
#include "support/deadline.hpp"

namespace fenceline::solve {

/// The base relations of the graph, with those that are there only if the model asks for them.
graph::Relations relations_for(graph::EventGraph& graph, const cat::Model& model, const Deadline& deadline);

}  // namespace fenceline::solve
