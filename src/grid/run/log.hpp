#pragma once

#include "grid/code/subject.hpp"
#include "grid/run/number_set.hpp"
#include "machine/process/word.hpp"

/// What a run has done that can order one thread before another. Plain accesses that do not race are not
/// here.
namespace fenceline::grid {

using machine::Word;

/// A hash of two numbers, both of which may be small.
constexpr std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  return machine::mix(machine::mix(0x2545'F491'4F6C'DD1D, first), second);
}

/// A moment in the life of a thread.
struct Spot {
  Index thread = none;
  /// How many events the thread has had before it.
  Index index = 0;
  /// The instruction, and the calls that have led there: see `Subject::path_through`.
  Index at = 0;
  Index path = 0;
  /// See `State::tick`.
  Index tick = 0;
};

/// An event is named by its place in the log, so causes have lower numbers.
struct Event {
  /// A `Handover` is the host's. It starts the task `detail`, or waits for it.
  enum class Kind : std::uint8_t { Read, Write, Fence, Barrier, Handover };

  Kind kind = Kind::Fence;
  Label label = no_label;
  Spot spot;
  /// Of an access: an index into `Log::accesses`. Of a barrier: the meeting that it arrives at, if any.
  Index detail = none;
  /// Of a barrier: the meeting that it has waited for.
  Index awaited = none;
  /// If it is in an idle iteration: the tick at which that began. The run goes on as if it had not happened.
  Index idle_since = none;

  [[nodiscard]] bool is_access() const { return kind <= Kind::Write; }
  [[nodiscard]] bool is_idle() const { return idle_since != none; }
};

/// That a read sees what a thread will write at an instruction. For an update, that is its first.
struct Guess {
  std::uint64_t value = 0;
  Index thread = none;
  Index at = 0;

  friend bool operator==(const Guess&, const Guess&) = default;
};

struct Access {
  Index cell = none;
  Word value;
  /// Of a read: the write that it sees, or `none` for the initial one. Of the write of an update: its read.
  Index source = none;
  Index partner = none;
  /// Of a write: its chain, and its place in that, from 1.
  Index chain = 0;
  Index position = 0;
  /// Of a write: the one to its cell before it in time.
  Index previous = none;
  /// Of a write: how many events its thread had up to the last that releases.
  Index released = 0;
  /// Its number in the sets of causes. An update that commutes has none.
  Index number = none;
  /// Of a write: the accesses that it could not be without, and itself.
  NumberSet causes;
  /// Of a read: the choice that has picked its source. Of a write: that of whether its thread is halted
  /// first.
  Index choice = none;
  /// It is the write of an update that has changed nothing.
  bool is_silent = false;
  /// It is a half of an update whose place among others has not been chosen. See `commuting.cpp`.
  bool commutes = false;
  /// It is the write of an arrival at an `mbarrier` that does not end the phase.
  bool is_partial = false;
  /// It is a read whose source was yet to come; or one that has passed over a later write.
  bool is_guess = false;
  bool is_stale = false;
  bool fails_spuriously = false;
};

/// A store, and the updates of which each reads the one before. No other write comes between them in
/// coherence.
struct Chain {
  /// The first chain starts with the initial write, which is not listed.
  std::vector<Index> writes;
  /// The chains that must come before it; and whether it is among those of another.
  NumberSet earlier;
  bool has_later = false;
  /// Those that had to when it began.
  NumberSet born_after;

  [[nodiscard]] Index at(std::size_t position) const { return position == 0 ? none : writes[position - 1]; }
  [[nodiscard]] Index last() const { return at(writes.size()); }
};

/// The updates of a cell that have been taken in one order, since the last write that was not.
struct Batch {
  Index base = none;
  Index first = none;
  std::uint8_t commutes_as = 0;
  /// They all have one label, and add one number.
  bool counts = true;
  std::uint64_t step = 0;
  /// Of an `mbarrier`: the write that has ended the last phase.
  Index completion = none;
  /// Of sums of floats: how many are not 0, the sum of their sizes, and a power of 2 that they are all
  /// multiples of.
  Index summands = 0;
  double magnitude = 0;
  double unit = std::numeric_limits<double>::infinity();
};

/// A location whose accesses are events. A plain write that is ordered with all of them ends its history.
///
/// The search does not choose a coherence order. It keeps what the reads so far force on that.
struct Cell {
  Address address = 0;
  std::uint8_t size = 0;
  Word initial;
  std::vector<Chain> chains = {{}};
  std::vector<Index> reads;
  /// In time: the first write and the last.
  Index first_write = none;
  Index last_write = none;
  Batch batch;
  /// The writes that plain reads have taken for the last, where several could be.
  struct LastOne {
    Index write = none;
    /// That holds of the events before this one.
    Index first_later = 0;
    Index tick = 0;
  };
  std::vector<LastOne> last_ones;
  /// Its writes may race, so threads need not agree on their order. Each write is a chain of its own.
  bool is_loose = false;
  /// Its initial value is chosen when it is first read.
  bool starts_with_any = false;
  bool is_phased = false;
  /// Some order of its writes has been left out because it looked the same as another.
  bool has_shortcut = false;
  /// Its value depends on the order of a sum.
  bool is_rounded = false;
  bool is_ended = false;
};

struct Meeting {
  /// A range of `Log::arrivals`, which is sorted by thread.
  Index first = 0;
  Index end = 0;
  /// The tick at which it opened.
  Index opened = 0;
  NumberSet causes;
  /// It starts an asynchronous copy. That comes after what its thread has done, but passes none of it on.
  bool is_one_way = false;
};

struct Log {
  std::vector<Event> events;
  std::vector<Access> accesses;
  std::vector<Cell> cells;
  std::vector<Meeting> meetings;
  std::vector<Index> arrivals;

  [[nodiscard]] Access& access(Index event) { return accesses[events[event].detail]; }
  [[nodiscard]] const Access& access(Index event) const { return accesses[events[event].detail]; }
  [[nodiscard]] Index chain_of(Index write) const { return write == none ? 0 : access(write).chain; }
  [[nodiscard]] Index position_of(Index write) const { return write == none ? 0 : access(write).position; }
  /// The next write of its chain, if there is one.
  [[nodiscard]] Index successor_of(const Cell& cell, Index write) const {
    const std::vector<Index>& writes = cell.chains[chain_of(write)].writes;
    return position_of(write) < writes.size() ? writes[position_of(write)] : none;
  }
  [[nodiscard]] Word value_of(const Cell& cell, Index write) const {
    return write == none ? cell.initial : access(write).value;
  }
  [[nodiscard]] std::span<const Index> arrivals_at(Index meeting) const {
    return {arrivals.data() + meetings[meeting].first, arrivals.data() + meetings[meeting].end};
  }
};

}  // namespace fenceline::grid
