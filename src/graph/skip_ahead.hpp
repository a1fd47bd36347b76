#pragma once

#include "graph/path.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// A write of an iteration that a thread skips, or a read that sees such a write.
struct SkippedAccess {
  Term when;
  Term address;
  Term value;
  std::vector<Value> cells;
  /// Of a write: the variables from this one on belong to its iteration, and differ in each that is skipped.
  std::size_t first_variable = 0;
};

/// Takes a path at the bound of its innermost loop over any number of iterations: the registers that the loop
/// changes get any values.
void skip_ahead(EventGraph& graph, ThreadId thread, const Iterations& iterations, Path& path);

/// The iteration after a skip, whose events are the last of the graph so far.
struct IterationAfterSkip {
  std::size_t first_event = 0;
  std::size_t first_variable = 0;
  Term goes_round;
};
/// If it goes round again, it is like each of those that were skipped. Adds what it writes to `writes`.
void note_skipped_writes(EventGraph& graph, const Flow& flow, const Loop& loop,
                         const IterationAfterSkip& iteration, std::vector<SkippedAccess>& writes);

/// Lets each of the reads see only what some skipped iteration can write to its cell.
void match_skipped_writes(EventGraph& graph, const std::vector<SkippedAccess>& reads,
                          const std::vector<SkippedAccess>& writes, const Deadline& deadline);

}  // namespace fenceline::graph
