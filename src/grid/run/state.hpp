#pragma once

#include <bitset>
#include <set>

#include "grid/run/memory.hpp"

namespace fenceline::grid {

using Lanes = std::bitset<largest_subgroup_size>;

struct Thread {
  enum class Status : std::uint8_t {
    Ready,
    /// It is at a read, and waits for its turn to choose a source.
    Choosing,
    /// It has chosen to read a write that is yet to come.
    Deferred,
    /// It has run an idle iteration, and waits for something that it has read to change.
    Idle,
    /// It is at a collective; or waits for a task, or for its copies.
    Meeting,
    Awaiting,
    /// In lockstep: it waits for the lanes that are with it; or for those of another arm.
    Stepped,
    Parked,
    /// The scheduler does not run it again.
    Halted,
    /// It has reached a limit.
    Cut,
    /// It has done something that another run does better, and stays only so that others can race with it.
    Dropped,
    Quit,
    Ended,
  };

  struct Call {
    Index from = 0;
    Index path = 0;
    /// The sizes of the thread's stacks.
    Index saved = 0;
    Index locals = 0;
    Index visits = 0;
  };
  /// Its last pass of a loop's header.
  struct Visit {
    Index header = 0;
    Index iterations = 0;
    std::uint64_t state = 0;
    Index stores = 0;
    std::uint64_t trace = 0;
    Index events = 0;
    /// The iterations since its state has last changed: what each has written, and its first event.
    std::vector<std::pair<std::uint64_t, Index>> repeats;
    Index tick = 0;
    Index released = 0;
    Index chances = 0;
    NumberSet causes;
  };
  /// What it brings to a collective.
  struct Arrival {
    Index collective = none;
    Word operand;
    std::uint64_t key = 0;
    std::uint64_t extra = 0;
    /// A hash of its state, if it is in a loop.
    std::uint64_t state = 0;
    /// It waits for the barrier at which it has arrived before.
    bool only_waits = false;
  };

  /// What a read is to see.
  struct Answer {
    Index source = none;
    Index choice = none;
    std::optional<Guess> guess;
    bool fails_spuriously = false;
  };

  Status status = Status::Ready;
  bool is_on_host = false;
  /// It has done something that a scheduler can see.
  bool has_started = false;
  /// Nothing else can go on, so it must take a value on which it idles; and there was none.
  bool is_forced = false;
  bool cannot_idle = false;
  /// An old write may be for its read after all, since failing on it leads to another read.
  bool may_retry = false;
  /// It has left the mark of a try at its read: see `Trail::is_try`.
  bool has_tried = false;
  /// Some event of it has a number among the causes.
  bool has_numbers = false;
  Index task = none;
  /// Of a kernel's thread. `number` counts within its workgroup.
  Index group = none;
  Index subgroup = none;
  Index number = 0;
  Index lane = 0;
  /// Of an asynchronous copy: the thread that has started it.
  Index parent = none;

  Index at = 0;
  Index path = 0;
  /// The registers of its callers; and after them, while it is stopped, the values of `kept`.
  std::vector<Word> saved;
  std::span<const Register> kept;
  std::vector<Call> calls;
  std::vector<Address> locals;
  std::vector<Visit> visits;
  std::vector<Address> thread_locals;

  std::vector<Index> events;
  NumberSet causes;
  /// How many of its events there are up to the last that releases.
  Index released = 0;
  /// A hash of its net change to memory, and of the meetings that it has been at. See `waiting.cpp`.
  std::uint64_t written = 0;
  /// What it has done that others can see, but for plain writes.
  Index stores = 0;
  /// A hash of its writes that are events.
  std::uint64_t trace = 0;
  /// How often it has read the same write again, or has taken a chance, since it last wrote.
  Index rereads = 0;
  Index chances = 0;
  Index clock_reads = 0;
  /// The tick of its last meeting.
  Index met_at = 0;

  /// Of the read that it is at: the cell; the first write that is for it; and the first that it has not
  /// looked at.
  Index cell = none;
  Index first_new_write = 0;
  Index first_unseen_write = 0;
  std::optional<Answer> answer;
  /// What the call that it is at gives, once it goes on.
  std::optional<std::array<Word, 2>> results;
  /// While it is idle: the `Event::idle_since` of the iteration that it would repeat.
  Index idle_since = none;
  /// In lockstep: the others have come to the instruction that it is at.
  bool is_in_step = false;

  Arrival arrival;
  /// The meeting that it has arrived at, if it has not waited for it and that has opened.
  Index opened = none;
  /// Its last read of unset bits; and whether those had been computed from others.
  bool has_read_garbage = false;
  Address unset_address = 0;
  std::uint8_t unset_size = 0;

  [[nodiscard]] bool has_exited() const { return status == Status::Ended; }
  [[nodiscard]] bool is_copy() const { return parent != none; }
};

/// Threads that have come to a collective that has not yet opened.
struct Gathering {
  machine::Collective::Members members = machine::Collective::Members::Named;
  /// Together they tell it from the others of its workgroup, cluster or subgroup.
  int name = 0;
  std::uint64_t key = 0;
  /// Of `Members::Named`: how many it takes, or 0.
  std::uint64_t count = 0;
  struct Member {
    Index thread = none;
    Index event = none;
    Index at = 0;
    bool waits = true;
    /// See `Machine::place_in_code`.
    std::uint64_t place = 0;
  };
  std::vector<Member> arrivals;
  /// Some of them have gone on.
  bool has_passers = false;
  NumberSet causes;
};

struct Subgroup {
  /// The lanes that run together in lockstep, and the instruction at which they rejoin those below them.
  struct Arm {
    Lanes lanes;
    Index rejoin = none;
    Index depth = 0;
    /// That of the order of its arms, if there was one.
    Index choice = none;
  };

  std::vector<Index> threads;
  Index living = 0;
  std::vector<Gathering> gatherings;
  std::vector<Arm> arms;
  /// That of whether it ever starts.
  Index choice = none;
};

struct Group {
  Index task = none;
  Index cluster = none;
  /// Within its launch, and its cluster.
  machine::Triple id{};
  Index rank = 0;
  Placement placement;
  std::vector<Index> threads;
  Index living = 0;
  std::vector<Gathering> gatherings;
  /// For each barrier with a count: the number, among the causes, of its last opening.
  std::map<std::uint64_t, Index> openings;
  std::vector<Address> shared;
};

struct Cluster {
  std::vector<Index> groups;
  Index living = 0;
  /// The causes of its threads that have exited. A barrier may open because they have.
  NumberSet exited;
  std::vector<Gathering> gatherings;
  /// That of whether it ever starts.
  Index choice = none;
  /// Numbers among the causes, each of which shows that a workgroup has started; or with `none` that all
  /// have.
  std::vector<std::pair<Index, Index>> signs_of_life;
  bool has_met = false;
};

/// A launch, or a routine that runs beside the host, or only a point after other tasks.
struct Task {
  std::optional<machine::Launch> launch;
  std::optional<std::size_t> routine;
  Word argument;
  std::string name;
  Address workspace = 0;

  /// The tasks that it directly follows, and all that it does, but for those that the host had waited for.
  std::vector<Index> after;
  NumberSet before;
  /// How many events the host had up to the one that starts it; and up to the one that waits for it.
  Index started_at = 0;
  Index awaited_at = none;
  /// Those that its threads start with; and those of all that have ended.
  NumberSet causes;
  NumberSet final_causes;
  /// Its clusters, or 1; how many of those have been started; and its threads that have not ended.
  std::uint64_t parts = 0;
  std::uint64_t started_parts = 0;
  std::uint64_t living = 0;
  bool is_done = false;
  /// Some cluster of it never starts.
  bool has_halted = false;
};

/// The asynchronous copies of one thread.
struct Copies {
  /// Those that it has not yet waited for; and for each group of them, where that ends.
  std::vector<Index> threads;
  std::vector<std::size_t> groups;
  /// Those that wait to start, each with the ones that it follows.
  std::vector<std::pair<Index, std::vector<Index>>> followers;
};

/// One access of two that may race.
struct Side {
  Spot spot;
  Label label = no_label;
};

/// Something that a run may have done wrong. The model has the last word.
struct Suspicion {
  /// Set for a race: the earlier access. `spot` and `label` are then those of the later one.
  std::optional<Side> rival;
  Spot spot;
  Label label = no_label;
  Address address = 0;
  std::uint8_t size = 0;
  /// What the memory held before the access, and what that writes.
  Word old_value;
  Word value;
  /// The cell at that address, if there was one; and the oldest of its writes that the access could see.
  Index cell = none;
  Index seen = none;
  /// Those of the threads.
  NumberSet causes;
  /// Its key in `State::suspects`; and how many choices had been made.
  std::uint64_t key = 0;
  Index choices = 0;

  /// A race that has a reason is a failure, such as a use that is not ordered before a `free`.
  FailureKind failure = FailureKind::Memory;
  std::string reason;
  /// Such as "frees d_in", and where.
  std::vector<std::pair<std::string, Spot>> related;
};

/// All of a run that changes. A copy is a point to come back to.
struct State {
  Memory memory;
  Log log;
  std::deque<Thread> threads;
  std::vector<Subgroup> subgroups;
  std::vector<Group> groups;
  std::vector<Cluster> clusters;
  std::vector<Task> tasks;
  std::map<Index, Copies> copies;
  /// See `fenceline_companion`.
  std::map<Address, Address> companions;

  std::deque<Index> ready;
  /// Each with its `rereads` first, so that a thread which keeps polling lets the others have their turn.
  std::set<std::pair<std::uint64_t, Index>> choosing;
  std::set<Index> deferred;
  /// The subgroups that have a gathering of active lanes.
  std::set<Index> gathering_lanes;
  /// The tasks that are not done; how many the host has not waited for; and the one that it waits for.
  std::vector<Index> open_tasks;
  Index unawaited_tasks = 0;
  Index awaited_task = none;

  /// Grows at each event, each pass of a loop's header, and each meeting.
  Index tick = 0;
  /// The numbers that the sets of causes have used; and the choices that have been made.
  Index numbers = 0;
  Index choices = 0;
  std::uint64_t instructions = 0;

  /// When threads that were together were last in each state.
  struct Round {
    Index tick = 0;
    std::uint64_t stores = 0;
    std::uint64_t trace = 0;
    /// What they have written in each round since the first.
    std::vector<std::uint64_t> repeats;
    /// For each of them: its causes, and its `released`.
    std::vector<std::pair<NumberSet, Index>> threads;
  };
  std::unordered_map<std::uint64_t, Round> rounds;
  /// The threads that have become idle together, and have not been woken.
  std::vector<std::vector<Index>> teams;
  /// For each `Event::idle_since`, the tick at which the iteration has turned out to be idle.
  std::map<Index, Index> idle_until;
  /// For each thread that was cut since it repeats itself: the events at which a cycle of it may start.
  std::map<Index, std::vector<Index>> cycles;
  bool has_repeats = false;
  /// The choices of whether a thread is cut before it must be.
  std::vector<Index> early_stops;
  /// Whether lanes that need not run together do not, once that has been chosen.
  std::optional<bool> are_lanes_alone;
  /// The host has made an atomic access while a task was under way.
  bool has_host_events = false;
  /// The reads whose guessed sources are yet to come.
  std::vector<std::pair<Index, Guess>> guesses;
  bool has_guessed = false;
  /// Some thread waits for ever on a value that has been overwritten.
  bool has_withheld = false;

  std::vector<Suspicion> suspicions;
  /// By the two places of a race, or that of a failure: the threads that have come under suspicion there.
  std::unordered_map<std::uint64_t, std::vector<Index>> suspects;
  /// Those keys that have had more than one suspicion.
  std::set<std::uint64_t> folded;
  /// Some race has gone by with accesses that were not events.
  bool has_hidden_race = false;
  /// The first read of memory that nothing has written, by a kernel.
  std::optional<std::pair<std::string, Spot>> first_unset_read;
  /// What each thread of a litmus test has returned.
  std::map<Index, std::vector<Word>> returned;
  /// The earliest tick of a write that some access has not taken for the latest. Up to there, the run is an
  /// interleaving.
  Index first_reordering = none;
  /// Why the run does not stand for all that could follow from its choices.
  std::set<std::string> gaps;
  /// The same, where only values can differ.
  std::set<std::string> gaps_in_values;

  [[nodiscard]] bool has(Thread::Status status) const {
    return std::ranges::find(threads, status, &Thread::status) != threads.end();
  }
  /// Whether the order of tasks alone puts one spot before another.
  [[nodiscard]] bool is_in_earlier_task(const Spot& first, const Spot& second) const {
    const Index own = threads[first.thread].task;
    const Index other = threads[second.thread].task;
    if (own == other) return false;
    if (own == none) return first.index < tasks[other].started_at;
    if (other == none) return tasks[own].awaited_at <= second.index;
    return is_before(own, other);
  }
  [[nodiscard]] bool is_before(Index task, Index later) const {
    return tasks[task].awaited_at <= tasks[later].started_at || tasks[later].before.has(task);
  }
  /// A number for its instruction.
  [[nodiscard]] std::uint64_t key_of(const Spot& spot) const {
    return std::uint64_t{spot.at} << 1U | std::uint64_t{threads[spot.thread].is_on_host};
  }
  [[nodiscard]] Placement placement_of(Index thread) const;
  /// The `Event::idle_since` of the idle iteration that a spot lies in, or `none`.
  [[nodiscard]] Index idle_iteration_at(const Spot& spot) const;
  /// About how much work a copy takes.
  [[nodiscard]] Work weight() const;
};

}  // namespace fenceline::grid
