#pragma once

#include "graph/event_graph.hpp"

namespace fenceline::solve {

/// The values from `least` to `most`.
struct Range {
  Value least = 0;
  Value most = 0;

  friend bool operator==(const Range&, const Range&) = default;
};

/// For each term of a graph, a range that has its value in every consistent execution. Unless the model has a
/// rule against thin air, a read may have any value.
std::vector<Range> term_ranges(const graph::EventGraph& graph, bool no_thin_air);

}  // namespace fenceline::solve
