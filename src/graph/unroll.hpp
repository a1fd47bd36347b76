#pragma once

#include <map>
#include <set>

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// How to unroll a test.
struct Unrolling {
  /// How many iterations each loop gets, if not 1. Iterations that constants alone decide on are free, unless
  /// there is a `hard_bound`.
  std::map<const Loop*, int> bounds;
  std::optional<int> hard_bound;
  /// The loops that go on after an idle iteration, and after how many.
  std::set<const Loop*> spared;
  int spared_iterations = 1;
  /// Threads may also stop after any cycle of iterations, before any step, or where lanes diverge.
  bool cycles = false;
  bool preemption = false;
  bool lockstep = false;
  /// How often an `atomic::wait` may block and be woken before its last look, and so use up a `notify_one`.
  int wakeups = 0;
  /// The model keeps all of a thread's accesses in order, so a wake-up orders them all, not only seq_cst
  /// ones.
  bool keeps_program_order = false;
  /// At a bound, a thread leaps over any number of iterations and runs one more, with any values in the
  /// registers that the loop changes. So the graph has more than the test can do.
  bool leaps = false;
  /// Cells in which a read may also see a write that a leap skips: it is then no event.
  std::set<Value> skipped;
  /// Cells that a read finds any value in, and whose accesses are not events. So the graph has more than the
  /// test can do, and it has no dependencies.
  std::set<Value> blurred;
  /// Whether the model needs `addr`, `data` or `ctrl`.
  bool dependencies = false;

  [[nodiscard]] int bound(const Loop* loop) const {
    const auto found = bounds.find(loop);
    return found == bounds.end() ? 1 : found->second;
  }
};

/// An unrolling is past a limit.
class TooLarge : public Error {
 public:
  explicit TooLarge(const Error& error) : Error(error) {}
};
TooLarge too_many_events(const Program& program, Span span);

/// The graph, as yet without initial writes. Throws `TooLarge` and `Interrupted`.
EventGraph unroll(const LoweredProgram& lowered, const Unrolling& unrolling, const Deadline& deadline);

}  // namespace fenceline::graph
