#pragma once

#include <limits>

#include "machine/code.hpp"

namespace fenceline::machine {

/// A place where a thread has stopped, with what it asks for there.
struct Stop {
  /// What it writes, expects or waits on; the address that it notifies, or whose life it changes; the place
  /// of its barrier. At a loop, the iterations that it has done.
  Value value = 0;
  std::uint32_t at = 0;
  Opcode op = Opcode::End;
  /// An update writes what it has read.
  bool writes_back = false;
  /// It has met something that the machine does not support.
  bool is_refused = false;
  CellId cell = no_cell;
  /// Of `Idle` and `Repeat`: how many steps it had taken when it was last in this state.
  std::uint32_t since = 0;

  // Counts of what it has done so far.

  std::uint32_t failures = 0;
  /// Steps that other threads can notice.
  std::uint32_t changes = 0;
  /// Stops of the kind `Repeat` that it has gone on from.
  std::uint32_t repeats = 0;
  /// The sizes of the thread's stacks.
  std::uint32_t visits = 0;
  std::uint32_t saved = 0;
  /// The visits before its last barrier. The state of other threads is part of those, so none is repeated.
  std::uint32_t stale_visits = 0;

  // The rest is about a real program.

  /// Why it is at `End`, or from `Cut` on at `Bound`.
  enum class Ending : std::uint8_t {
    Returned,
    /// It has failed, or has ended the program.
    Quit,
    /// It is in an execution that does not count.
    Discarded,
    /// Its last chance has led to nothing that could not happen without it.
    Wasted,
    Cut,
    NeedsShape,
    Refused,
  };
  Ending ending = Ending::Returned;
  /// Some of its failures are memory errors; some are not.
  bool has_memory_error = false;
  bool has_failed = false;
  /// A hash of the instruction, and of the calls that have led to it.
  std::uint32_t site = 0;
  /// A hash of all its stops so far, and of what it was told there.
  std::uint64_t history = 0;
  /// It is at `fenceline_by_chance`.
  bool is_chance = false;
  /// Its cell is one that no other thread can be using, or can come to use but through a later write of this
  /// one.
  bool has_no_rival = false;
  /// Counts its accesses to plain memory that is shared.
  std::uint32_t exposures = 0;
  /// Counts its sleeps and timeouts. Of `Idle` and `Repeat`: that count when it was last in this state.
  std::uint32_t sleeps = 0;
  std::uint32_t earlier_sleeps = 0;
  /// Its `Repeat` has read the clock, and may yet meet a deadline. See `process/clock.cpp`.
  bool awaits_leap = false;
  /// The steps that it had taken when its clock last leapt, or 0.
  std::uint32_t leapt_at = 0;

  [[nodiscard]] bool is_discarded() const { return ending == Ending::Discarded || ending == Ending::Wasted; }
  [[nodiscard]] bool has_quit() const { return ending == Ending::Quit || is_discarded(); }
};

/// What a thread is told, so that it can go on.
struct Answer {
  /// What it reads, or chooses.
  Value value = 0;
  bool fails_spuriously = false;
  /// Its write does not count as a change.
  bool is_unseen = false;

  /// In a real program: the thread and the step of the write that it reads, or one of these.
  static constexpr std::uint16_t initial = UINT16_MAX;
  static constexpr std::uint16_t unknown = UINT16_MAX - 1;
  std::uint16_t writer = unknown;
  std::uint32_t write_step = 0;
};

struct LoopLimits {
  /// The most iterations of an open loop, and of any loop.
  Value open = std::numeric_limits<Value>::max();
  Value any = std::numeric_limits<Value>::max();
  /// A search goes on after so many iterations that write and come back to a state, and stops after the next.
  std::uint32_t repeats = 1;
};

}  // namespace fenceline::machine
