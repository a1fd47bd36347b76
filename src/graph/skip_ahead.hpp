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
  /// For a write: the variables with this id or a higher one belong to the write's iteration, so they can
  /// have other values in each skipped iteration.
  std::size_t first_variable = 0;
};

/// Moves a path that is at the bound of its innermost loop past any number of iterations, by giving unknown
/// values to the registers that the loop changes.
void skip_ahead(EventGraph& graph, ThreadId thread, const Iterations& iterations, Path& path);

/// The iteration after a skip, whose events are the last of the graph so far.
struct IterationAfterSkip {
  std::size_t first_event = 0;
  std::size_t first_variable = 0;
  /// Whether the thread jumps back to the loop's header after it.
  Term goes_round;
};
/// When the iteration after a skip goes round again, it stands for each iteration that was skipped. Adds the
/// writes by which it can change memory to `writes`, and their cells to `written_when_skipped`.
void note_skipped_writes(EventGraph& graph, const Flow& flow, const Loop& loop,
                         const IterationAfterSkip& iteration, std::vector<SkippedAccess>& writes);

/// Lets each of the reads see only what some skipped iteration can write to its cell.
void match_skipped_writes(EventGraph& graph, const std::vector<SkippedAccess>& reads,
                          const std::vector<SkippedAccess>& writes, const Deadline& deadline);

}  // namespace fenceline::graph
