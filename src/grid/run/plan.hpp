#pragma once

#include <set>

#include "grid/code/subject.hpp"

namespace fenceline::grid {

/// A search starts out hoping for the best. Each lesson takes back one hope, and the search then starts
/// again.
struct Lessons {
  /// For each 4 bytes, a bit for each one with a race. Plain accesses to it are events.
  std::unordered_map<Address, std::uint8_t> racy;
  /// The cells whose writes may race; and those whose writes must be tried in every order.
  std::set<Address> loose;
  std::set<Address> exact;
  /// The cells at which an idle update, which writes back what it has read, can be noticed.
  std::set<Address> written_back;
  /// The keys of `State::suspects` whose first suspect does not stand for the others.
  std::set<std::uint64_t> unfolded;
  /// The loads that seem to race, and that a compiler may have hoisted. See `hoisted.cpp`.
  std::set<Index> hoisted;

  friend bool operator==(const Lessons&, const Lessons&) = default;
};

/// What one search looks for. It stays the same for all its runs.
struct Plan {
  Lessons lessons;
  bool wants_races = false;
  bool wants_hangs = false;
  bool wants_sinking = false;
  /// Threads are halted as these allow.
  questions::Promises promises;
  /// Lanes run together.
  bool is_in_lockstep = false;
  /// A thread may wait for ever on a value that has been overwritten, as it would if that write sank.
  bool withholds = false;
  /// Unless it is 0, the threads take their turns in an order that follows from this.
  std::uint64_t seed = 0;
};

/// What the runs have found out, beyond their faults.
struct Notes {
  /// Those of the plan, and the new ones.
  Lessons lessons;
  /// The reads at which some thread has waited, by `State::key_of`; and for those that are a loop by
  /// themselves, on what.
  std::set<std::uint64_t> waits;
  std::set<std::pair<std::uint64_t, std::uint64_t>> idle_values;
  /// By their headers: the loops of a kernel in which a thread has had an idle iteration on its own; and
  /// those in which threads have met since they were in one iteration.
  std::set<Index> lone_waits;
  std::set<Index> loops_with_meetings;
  /// The writes after which some thread has waited, and that the model does not keep ahead of that.
  std::set<std::uint64_t> sinking;
  /// Some read might see a write that it is a cause of.
  bool has_guesses = false;
  /// There were too many of those to try.
  bool lacks_guesses = false;
  /// No run has had a race, or a thread that stays stuck.
  bool is_well_behaved = true;
  /// Some thread writes global memory.
  bool has_output = false;
};

}  // namespace fenceline::grid
