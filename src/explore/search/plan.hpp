#pragma once

#include <fenceline/options.hpp>

#include <map>
#include <set>
#include <tuple>

#include "explore/graph/graph.hpp"
#include "machine/process/hash_set.hpp"
#include "machine/thread.hpp"

namespace fenceline::explore {

/// A thread and a cell. In a real program, whose reads are many, it is a thread and its history.
using Guesser = std::pair<std::size_t, std::uint64_t>;
/// The values that reads may take from writes that are yet to come.
using Guesses = std::map<Guesser, std::set<Value>>;

/// Each thread that writes an untracked cell, with the cell and the value.
using UntrackedWrites = std::set<std::tuple<std::size_t, CellId, Value>>;

/// Things that are true of most cells of a lock-free structure. A search relies on them until it sees
/// otherwise.
using Assumptions = std::uint8_t;
/// No execution writes the cell twice.
inline constexpr Assumptions is_written_once = 1;
/// No execution gives it a value that it has had.
inline constexpr Assumptions never_recurs = 2;

using machine::HashSet;

/// All that decides the shape of one search tree. A search starts with a plan that assumes the best, and
/// reports where that was too little. See `Gaps`.
struct Plan {
  /// Where the scheduler may leave a thread for good.
  enum class Preemption : std::uint8_t { Never, AtStart, Anywhere };

  machine::LoopLimits limits;
  /// The search is a proof only if no thread is stopped at a repeat. It may then prune as if no write were in
  /// a repeat.
  bool expects_repeats_to_end = false;
  /// A thread may also stop after any earlier repeat, so that the threads of a livelock can stop in step.
  bool stops_after_any_repeat = false;
  Preemption preemption = Preemption::Never;

  /// A thread stops at its first idle iteration. But in each loop it goes on once, if the iteration touches
  /// one of these cells, or always.
  std::set<CellId> continued_cells;
  bool continues_every_loop = false;

  Guesses guesses;
  /// How many searches have added to them.
  std::size_t generations = 0;

  Reductions reductions;
  /// A waiting thread that touches one of these is never pruned. Nor is one that makes a plain access, if
  /// races are looked for.
  std::set<CellId> watched_cells;
  bool looks_for_races = false;
  /// A waiting thread is not pruned for a write that may be withheld from it.
  bool keeps_stale_waits = false;
  /// Updates of these cells are tried in every order.
  std::set<CellId> ordered_cells;
  /// By cell: the assumptions that an earlier search has found to be false. It may be empty.
  std::vector<Assumptions> refuted;
  /// In a real program: the writes that have been seen before a wait that they may sink below; and in a
  /// repeat. The search assumes that there are no others.
  HashSet sinking_writes;
  HashSet repeated_writes;
  /// The same for `machine::Process::hazards`.
  HashSet hazards;

  /// A read of one of these finds any of its values, and a write to one changes nothing. Such a search allows
  /// more than the test can do, so it serves only to prove that there is no hang.
  std::map<CellId, std::vector<Value>> untracked_cells;
  UntrackedWrites untracked_writes;

  /// Set if only this share of the tree is visited.
  std::optional<Part> part;
};

}  // namespace fenceline::explore
