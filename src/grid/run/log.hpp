#pragma once

#include "grid/code/subject.hpp"
#include "grid/run/number_set.hpp"
#include "machine/process/word.hpp"

/// What a run has done that can order one thread before another. Plain accesses that do not race are not here.
namespace fenceline::grid {

using machine::Word;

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

struct Access {
  Index cell = none;
  Word value;
  /// Of a read: the write that it sees, or `none` for the initial one. Of the write of an update: its read.
  Index source = none;
  Index partner = none;
  /// Of a write: its place in coherence, from 1; the update that has read it; and how many events its thread
  /// had up to the last that releases.
  Index rank = 0;
  Index successor = none;
  Index released = 0;
  /// Its number in the sets of causes. An update that commutes has none.
  Index number = none;
  /// Of a write: the accesses that it could not be without, and itself.
  NumberSet causes;
  /// Of a read: the choice that has picked its source.
  Index choice = none;
  /// It is the write of an update that has changed nothing, and is left out of coherence.
  bool is_silent = false;
  /// It is a half of an update whose place among others has not been chosen.
  bool commutes = false;
  /// It is a read whose source was yet to come.
  bool is_guess = false;
};

/// Writes whose order has not been chosen, since nothing could tell: see `batches.cpp`.
struct Batch {
  std::vector<Index> writes;
  /// Those of updates that commute have the same label. This is `no_label` for stores.
  Label label = no_label;
  std::uint8_t commutes_as = 0;
  /// Of stores: those that may be last. There is one once some read has settled that.
  std::vector<Index> last_ones;
  /// Its writes could be in another order.
  bool is_loose = false;
  /// The reads that have seen its result.
  std::vector<Index> readers;
};

/// A location whose accesses are events. A plain write that is ordered with all of them ends its history.
struct Cell {
  Address address = 0;
  std::uint8_t size = 0;
  Word initial;
  /// In coherence order.
  std::vector<Index> writes;
  std::vector<Index> reads;
  /// The threads to wake at the next write.
  std::vector<Index> waiters;
  /// The one that writes may still join; the last that was loose; and an event that follows all of that.
  Batch batch;
  std::vector<Index> closed;
  Index gate = none;
  /// Of an `mbarrier`: the writes that have ended its phases.
  std::vector<Index> completions;
};

struct Meeting {
  /// A range of `Log::arrivals`, which is sorted by thread.
  Index first = 0;
  Index end = 0;
  /// The tick at which it opened.
  Index opened = 0;
};

struct Log {
  std::vector<Event> events;
  std::vector<Access> accesses;
  std::vector<Cell> cells;
  std::vector<Meeting> meetings;
  std::vector<Index> arrivals;

  [[nodiscard]] Access& access(Index event) { return accesses[events[event].detail]; }
  [[nodiscard]] const Access& access(Index event) const { return accesses[events[event].detail]; }
  [[nodiscard]] Index rank_of(Index write) const { return write == none ? 0 : access(write).rank; }
  [[nodiscard]] Word value_of(const Cell& cell, Index write) const {
    return write == none ? cell.initial : access(write).value;
  }
  [[nodiscard]] std::span<const Index> arrivals_at(Index meeting) const {
    return {arrivals.data() + meetings[meeting].first, arrivals.data() + meetings[meeting].end};
  }
};

/// The write at a place in coherence.
inline Index write_at(const Cell& cell, std::size_t rank) { return rank == 0 ? none : cell.writes[rank - 1]; }

}  // namespace fenceline::grid
