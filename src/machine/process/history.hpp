#pragma once

#include "machine/process/objects.hpp"
#include "support/stack.hpp"

namespace fenceline::machine {

/// A routine that is running.
struct Activation {
  std::uint32_t caller = 0;
  /// The caller's `Call`, and where its live registers begin among the saved words.
  std::uint32_t from = 0;
  std::uint32_t saved = 0;
  /// What `Pause::local` was, and how many locals and visits there were, when it began.
  std::uint32_t local = 0;
  std::uint32_t locals = 0;
  std::uint32_t visits = 0;
  std::uint32_t depth = 0;
  /// The innermost of the calls that lead here that is outside the standard library.
  PlaceId user_place = no_id;
  /// See `Process::is_the_users`.
  bool is_the_users = true;
  /// A hash of those calls; and one of the callers' registers too, or 0 until that is needed.
  std::uint64_t path = 0;
  std::uint64_t state = 0;
};

/// An item of the list of a thread's local variables.
struct HeldLocal {
  Address address = 0;
  std::uint32_t previous = 0;
};

/// A change to a word of memory, or of what is known about memory. Making it again undoes it, and changes
/// commute. So threads can be taken back in any order.
struct Flip {
  std::uint64_t* word = nullptr;
  std::uint64_t bits = 0;
  /// Set if the word is the `Granule::bits` of an object that only this thread uses: the body's id, and a bit
  /// for each byte that was written.
  std::uint32_t body = no_id;
  std::uint8_t bytes = 0;
};

/// A plain read of memory that another thread may write.
struct SharedRead {
  const Granule* granule = nullptr;
  std::uint8_t bytes = 0;
  /// It changes when another thread writes those bytes.
  std::uint32_t version = 0;
};

/// What a thread's clock says, and what it said when it was last read.
struct Time {
  std::uint64_t now = 0;
  std::uint64_t last_read = 0;
};

/// The start of an iteration.
struct LoopVisit {
  std::uint32_t at = 0;
  std::uint32_t call = 0;
  /// The one before it to the same loop, plus 1; or 0.
  std::uint32_t previous = 0;
  /// The earlier iterations in which the thread has taken a step.
  std::uint32_t iterations = 0;
  std::uint32_t step = 0;
  std::uint32_t changes = 0;
  std::uint32_t exposures = 0;
  std::uint32_t shared_writes = 0;
  std::uint32_t sleeps = 0;
  /// Where the live registers are among `History::states`; and the sizes of two more stacks.
  std::uint32_t registers = 0;
  std::uint32_t flips = 0;
  std::uint32_t uses = 0;
  /// A hash of the registers and of all that the thread has written, but for counters.
  std::uint64_t state = 0;
  Time time;
  /// If the iteration before it was quiet, but changed more than counters: a hash for
  /// `CounterUses::outlast_changes`.
  std::uint64_t change = 0;
};

/// The use of a value that was computed from a counter.
struct CounterUse {
  std::uint32_t at = 0;
  CounterId counter = 0;
  bool is_branch = false;
  bool outcome = false;
  /// A hash of the instruction, and of what its iteration has read before it; or 0 if that is nothing.
  std::uint64_t after_reads = 0;
};

/// The stacks of one thread. A later step only adds to them.
struct Stacks {
  Stack<Word> saved;
  Stack<Activation> calls;
  Stack<HeldLocal> locals;
  Stack<Flip> flips;
  Stack<SharedRead> reads;
  Stack<LoopVisit> visits;
  Stack<Word> states;
  Stack<CounterUse> uses;
  /// See `hazards.cpp`.
  Stack<std::uint32_t> exposed;

  struct Sizes {
    std::uint32_t saved = 0;
    std::uint32_t calls = 0;
    std::uint32_t locals = 0;
    std::uint32_t flips = 0;
    std::uint32_t reads = 0;
    std::uint32_t visits = 0;
    std::uint32_t states = 0;
    std::uint32_t uses = 0;
    std::uint32_t exposed = 0;
  };

  /// Calls `visit` with pointers to each member, and to its size.
  template <typename Visit>
  static void for_each(const Visit& visit) {
    visit(&Stacks::saved, &Sizes::saved);
    visit(&Stacks::calls, &Sizes::calls);
    visit(&Stacks::locals, &Sizes::locals);
    visit(&Stacks::flips, &Sizes::flips);
    visit(&Stacks::reads, &Sizes::reads);
    visit(&Stacks::visits, &Sizes::visits);
    visit(&Stacks::states, &Sizes::states);
    visit(&Stacks::uses, &Sizes::uses);
    visit(&Stacks::exposed, &Sizes::exposed);
  }
};

/// A thread's last sleep or timeout: see `sleeps.cpp`.
struct Sleep {
  /// Whether the thread has come back to a state in a loop, and waits for a sleep to stop at.
  enum class Repeat : std::uint8_t { None, IsDue, StopsHere, HasFailed };

  std::uint64_t state = 0;
  std::uint32_t step = 0;
  std::uint32_t changes = 0;
  Time time;
  Repeat repeat = Repeat::None;
};

/// What it takes to go on from a `Stop`.
struct Pause {
  /// How far an instruction that takes several steps has got.
  enum class Phase : std::uint8_t {
    Start,
    FenceBefore,
    Pieces,
    /// It reads a cell in order to write a part of it; or writes that.
    ReadToMerge,
    WriteMerged,
    /// It reads the pieces of an atomic value a second time.
    PiecesAgain,
    FenceAfter,
  };

  std::uint32_t at = 0;
  std::uint32_t call = 0;
  /// The head of the list of locals, plus 1; or 0.
  std::uint32_t local = 0;
  /// How many threads it has started; and how many plain writes it has made that another could see.
  std::uint32_t children = 0;
  std::uint32_t shared_writes = 0;
  Stacks::Sizes sizes;
  /// The sum of a hash of each change that it has made to plain memory. A change back takes that away again.
  std::uint64_t written = 0;

  Phase phase = Phase::Start;
  /// The bytes of the access that are done, and those of the present piece.
  std::uint8_t done = 0;
  std::uint8_t piece = 0;
  /// The instruction that follows a `FenceAfter`.
  std::uint32_t next = 0;
  /// What the pieces so far have read.
  Word partial;

  /// Of a write: its unset bits, and the `Body::born` of its object.
  std::uint64_t unset = 0;
  std::uint64_t born = 0;
  /// At a chance: a hash of the thread's state.
  std::uint64_t state = 0;
  Sleep sleep;
  /// The object of its last access to a cell.
  const Body* last_body = nullptr;
  /// The steps that it had taken after its last write to a cell that another thread can reach; and whether
  /// the cell of this step is such.
  std::uint32_t published = 0;
  bool may_publish = false;
  bool has_ended = false;
  /// Why it has stopped for good, as an index into the process's texts; or 0.
  std::uint32_t why = 0;

  /// What the step before was told.
  Value told = 0;
  bool was_spurious = false;
  /// Orders the runs of all threads.
  std::uint64_t stamp = 0;
};

struct History : Stacks {
  /// One for each stop.
  Stack<Pause> pauses;
};

}  // namespace fenceline::machine
