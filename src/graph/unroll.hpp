#pragma once

#include <map>
#include <set>
#include <variant>

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// How far each loop is unrolled.
struct LoopDepths {
  /// How many iterations each loop gets, if not 1. Iterations that constants alone decide on are free, unless
  /// there is a `hard_bound`.
  std::map<const Loop*, int> bounds;
  std::optional<int> hard_bound;
  /// A thread stops after its first idle iteration. In these loops it goes on after `idle_iterations` of
  /// them.
  std::set<const Loop*> go_on_after_idle;
  int idle_iterations = 1;

  [[nodiscard]] int bound(const Loop* loop) const {
    const auto found = bounds.find(loop);
    return found == bounds.end() ? 1 : found->second;
  }
};

/// The earlier looks of an `atomic::wait`, each of which sleeps and uses up a `notify_one`.
struct Wakeups {
  /// Which accesses before a notification come before the look that it ends.
  enum class Ordered : std::uint8_t { SeqCst, All };

  int most = 0;
  Ordered ordered = Ordered::SeqCst;
};

/// Whether the graph has `addr`, `data` and `ctrl`.
enum class Dependencies : std::uint8_t { Omitted, Tracked };

/// The graph has just what the test can do within the depths.
struct Exact {};

/// At a bound, a thread skips any number of iterations and runs one more, with any values in the registers
/// that the loop changes.
struct SkipAhead {
  /// In these cells a read may also see a write of a skipped iteration. Such a read is no event.
  std::set<Value> readable;
};

/// A read finds any value in these cells, and their accesses are no events. The graph has no dependencies.
struct UntrackedCells {
  std::set<Value> cells;
};

/// How to unroll a test.
struct Unrolling {
  LoopDepths depths;
  /// Which of `Cycle`, `Preempted` and `Parked` a thread can stop with. It can always have the other fates.
  std::set<Fate> extra_fates;
  Wakeups wakeups;
  Dependencies dependencies = Dependencies::Omitted;
  /// A graph that is not exact allows more than the test can do, so it can prove but not show.
  std::variant<Exact, SkipAhead, UntrackedCells> approximation;

  [[nodiscard]] bool allows(Fate extra) const { return extra_fates.contains(extra); }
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
