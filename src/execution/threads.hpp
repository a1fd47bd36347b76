#pragma once

#include <cstdint>
#include <optional>

#include "support/id.hpp"

namespace fenceline {

using ThreadId = Id<struct ThreadTag>;

/// Where a thread runs. Each number is unique in the whole test, not only within the next wider group.
struct Placement {
  int workgroup = 0;
  int cluster = 0;
  int queue_family = 0;
  int device = 0;
  /// Unset, subgroups are runs of consecutive threads of the workgroup.
  std::optional<int> subgroup;

  friend bool operator==(const Placement&, const Placement&) = default;
};

/// How a thread's part in an execution ends.
enum class Fate : std::uint8_t {
  Ended,
  /// It has run an idle iteration of a loop: one that changed neither memory nor a register that matters.
  Idle,
  /// It has run iterations that write, but that leave the registers that matter as they were.
  Cycle,
  /// It would go on, but the search has reached its bound on a loop.
  Bound,
  /// It is at a barrier that never opens, or joins a thread that never ends.
  Blocked,
  /// It is in `atomic::wait`.
  Asleep,
  /// The scheduler does not run it again.
  Preempted,
  /// It waits for other lanes, in lockstep.
  Parked,
  /// It does not start, since a thread that system-synchronizes with it does not end.
  Unstarted,
  /// It has failed, or has ended the whole program. No thread hangs then.
  Quit,
};

/// Whether the thread can run its last iterations again and again.
constexpr bool loops(Fate fate) { return fate == Fate::Idle || fate == Fate::Cycle; }
/// Whether it gets no further unless another thread helps, though it is given every chance to run.
constexpr bool is_stuck(Fate fate) { return loops(fate) || fate == Fate::Blocked || fate == Fate::Asleep; }

}  // namespace fenceline
