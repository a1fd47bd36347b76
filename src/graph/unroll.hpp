#pragma once

#include <map>
#include <set>
#include <variant>

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// How far each loop is unrolled.
struct LoopDepths {
  /// How many iterations each loop gets; 1 for a loop that is not listed. An iteration does not count if
  /// constants alone decide that the loop goes on, as in `for (i = 0; i < 10; ++i)`.
  std::map<const Loop*, int> bounds;
  /// The user's `--bound`: the most iterations of any loop, counting every one.
  std::optional<int> hard_bound;
  /// A thread normally stops after its first idle iteration. In these loops it goes on after the first
  /// `idle_iterations` of them, and stops after the next.
  std::set<const Loop*> go_on_after_idle;
  int idle_iterations = 1;

  [[nodiscard]] int bound(const Loop* loop) const {
    const auto found = bounds.find(loop);
    return found == bounds.end() ? 1 : found->second;
  }
};

/// How often one `atomic::wait` may be woken by a `notify_one` before it reads the value for the last time.
struct Wakeups {
  /// Which events before a notification are ordered, by `syncbar`, before the read of the sleep that it ends:
  /// only seq_cst events before a seq_cst read, or all.
  enum class Ordered : std::uint8_t { SeqCst, All };

  int most = 0;
  Ordered ordered = Ordered::SeqCst;
};

/// Whether the graph has `addr`, `data` and `ctrl`.
enum class Dependencies : std::uint8_t { Omitted, Tracked };

/// The graph allows exactly what the test can do within the depths.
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
  /// Whether the graph has `syncwait`.
  bool has_wait_order = false;
  /// A graph that is not exact allows more than the test can do. So it can prove that something never
  /// happens, but its solutions are no witnesses.
  std::variant<Exact, SkipAhead, UntrackedCells> approximation;

  [[nodiscard]] bool allows(Fate extra) const { return extra_fates.contains(extra); }
  [[nodiscard]] bool tracks_dependencies() const {
    return dependencies == Dependencies::Tracked && !std::holds_alternative<UntrackedCells>(approximation);
  }
};

/// Thrown when an unrolling is past one of the `limits`.
class TooLarge : public Error {
 public:
  explicit TooLarge(const Error& error) : Error(error) {}
};
TooLarge too_many_events(const Program& program, Span span);

/// The graph, as yet without initial writes. Throws `TooLarge` and `Interrupted`.
EventGraph unroll(const LoweredProgram& lowered, const Unrolling& unrolling, const Deadline& deadline);

}  // namespace fenceline::graph
