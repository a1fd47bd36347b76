#pragma once

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// A write of an iteration that a leap skips, or a read that sees such a write.
struct SkippedAccess {
  Term when;
  Term address;
  Term value;
  std::vector<Value> cells;
  /// Of a write: the variables from this one on belong to its iteration, and differ in each that is skipped.
  std::size_t first_variable = 0;
};

/// Lets each of the reads see only what some skipped iteration can write to its cell.
void match_skipped_writes(EventGraph& graph, const std::vector<SkippedAccess>& reads,
                          const std::vector<SkippedAccess>& writes, const Deadline& deadline);

}  // namespace fenceline::graph
