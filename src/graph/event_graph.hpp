#pragma once

#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "lower/lowered_program.hpp"
#include "terms/term.hpp"

namespace fenceline::graph {

/// An event that may run. It does if its guard is true.
struct Event {
  EventLabel label;
  /// Initial writes have no thread.
  std::optional<ThreadId> thread;
  std::size_t instruction = 0;
  Term guard = always;

  // Of an access.
  Term address;
  /// What is written, or the variable that is read into.
  Term value;
  int reference = 0;
  /// The addresses that it may have, sorted.
  std::vector<Value> cells;
  /// Of the write of an RMW: its read, and whether it writes what that read.
  std::optional<EventId> partner;
  Term writes_back = never;
  /// Of the read of a weak compare-exchange: it fails although the value matches.
  Term spurious = never;

  [[nodiscard]] bool is_read() const { return label.tags.has(Tag::Read); }
  [[nodiscard]] bool is_write() const { return label.tags.has(Tag::Write); }
  [[nodiscard]] bool is_access() const { return is_read() || is_write(); }
};

/// By how much `written` is more than `old`, as values of `type`, if its shape shows that to be a constant.
std::optional<Value> increment(const Terms& terms, Term written, Term old, IntType type);

/// An unknown of the terms.
struct Variable {
  enum class Kind : std::uint8_t {
    /// What one of `events` reads; 0 if none runs.
    Read,
    /// A Boolean that the program leaves open; 0 unless `guard` is true.
    Choice,
    /// Stands for something that depends on other threads, until they are all unrolled.
    Pending,
    /// The value of a coherence-last write to `address`.
    Final,
    /// Any value of its type: what the language leaves undefined, or what a goal may choose.
    Free,
  };
  Kind kind = Kind::Read;
  Term term;
  Term guard = always;
  std::optional<ThreadId> thread;
  /// The reads, which exclude each other; or the event that a free Boolean is about; or the reads whose
  /// values a free number can have, unless it can have any.
  std::vector<EventId> events;
  Value address = 0;
};

/// The iteration of each loop that a place is in, outermost first.
using Iterations = std::vector<std::pair<const Loop*, int>>;

/// A place where lanes of a subgroup in lockstep may wait for others.
struct ParkingPlace {
  enum class Kind : std::uint8_t { FallenThrough, Jumped, Rejoined, Start, End };
  Kind kind = Kind::Start;
  /// The branch, or the point of rejoining.
  std::size_t instruction = 0;

  friend bool operator==(const ParkingPlace&, const ParkingPlace&) = default;
};

/// A way for a thread's events to end. In each execution, exactly one stop of each thread is true.
struct Stop {
  enum class Kind : std::uint8_t {
    Ended,
    /// After an idle iteration.
    Idle,
    /// After iterations that are not idle, but leave the live registers as they were.
    Cycle,
    /// The unrolling ends here.
    Bound,
    /// At a barrier that never opens.
    Blocked,
    /// In `atomic::wait`.
    Asleep,
    /// The scheduler does not run it again.
    Preempted,
    /// It waits for other lanes, in lockstep.
    Parked,
    /// It does not start, since a thread that system-synchronizes with it does not end.
    Unstarted,
  };
  Kind kind = Kind::Ended;
  ThreadId thread;
  Term when;
  /// The barrier or wait, or the header of the loop.
  std::size_t instruction = 0;
  /// The steps and the events that repeat; otherwise empty, at the place of the stop.
  std::size_t first_step = 0;
  std::size_t end_step = 0;
  EventId first_event;
  EventId end_event;
  Iterations iterations;
  /// The passages from this one on repeat.
  std::size_t first_passage = 0;
  ParkingPlace place;

  [[nodiscard]] bool repeats() const { return kind == Kind::Idle || kind == Kind::Cycle; }
  [[nodiscard]] bool covers(EventId event) const { return first_event <= event && event < end_event; }
};

/// An iteration that is not idle, but leaves the live registers as they were, if `when` is true.
struct Repeat {
  ThreadId thread;
  Term when;
  Iterations iterations;
  EventId first_event;
  EventId end_event;

  [[nodiscard]] bool covers(std::size_t event) const { return first_event <= event && event < end_event; }
};

/// A run of an instruction that does more than compute on registers.
struct Step {
  ThreadId thread;
  std::size_t instruction = 0;
  Term guard;
  /// Its events. The first is also its place among the events, if it has none.
  EventId first_event;
  EventId end_event;
  /// What its register receives. For a notification or a lifetime, the address.
  Term result = never;
  /// Whether a compare-exchange succeeds, a barrier opens, or an assertion holds.
  Term success = always;
};

/// A step that counts as a failed assertion.
struct Failure {
  std::size_t step = 0;
  Assert::Kind kind = Assert::Kind::User;
  Term when;
  /// Of an access to no cell.
  Term address = never;
  /// What it does wrong, unless the kind or the instruction says.
  std::string reason;
};

/// An access to one of `Unrolling::blurred`.
struct BlurredAccess {
  std::size_t step = 0;
  Value cell = 0;
  std::optional<Term> read;
  std::optional<Term> written;
};

/// Two arrivals that are at one barrier, if `when` is true.
struct Meeting {
  std::size_t step = 0;
  std::size_t other_step = 0;
  Term when;
};

/// A thread that a barrier lacks, if `when` is true.
struct Absence {
  std::size_t step = 0;
  ThreadId thread;
  Term when;
};

/// An `atomic::wait` that blocks after `read`, if `when` is true.
struct Sleep {
  EventId read;
  Term when;
  /// Whether it is woken, or stays for ever.
  bool wakes = false;
};

/// A `notify_one` that ends a sleep, if `when` is true.
struct Wake {
  std::size_t step = 0;
  std::size_t sleep = 0;
  Term when;
};

/// A lane that comes to a parking place and goes on, if `when` is true.
struct Passage {
  ThreadId thread;
  ParkingPlace place;
  Iterations iterations;
  Term when;
};

/// Every event that may run in one unrolling of a test.
struct EventGraph {
  const LoweredProgram* lowered = nullptr;
  Terms terms;
  /// Goals add to these while a search holds on to others.
  std::deque<Variable> variables;
  /// Thread by thread, in an order that program order respects; then the initial writes.
  std::vector<Event> events;
  std::vector<Step> steps;
  std::vector<Stop> stops;
  std::vector<Repeat> repeats;
  /// Where a thread would have stopped at a bound, but for `Unrolling::leaps`.
  std::vector<Stop> leaps;
  /// The cells that the iterations which a leap skips may change.
  std::set<Value> changed_in_leaps;
  std::vector<BlurredAccess> blurred;
  std::vector<Failure> failures;
  std::vector<Meeting> meetings;
  std::vector<Absence> absences;
  std::vector<Sleep> sleeps;
  std::vector<Wake> wakes;
  std::vector<Passage> passages;
  /// True in every execution: the limits on choices.
  std::vector<Term> assumptions;
  /// For each observable of the condition, its value where the threads stop.
  std::vector<Term> observed;
  /// The edges of `addr`, `data`, `ctrl` and `syncbar`, with their conditions; and the pairs not in `po`.
  struct Edge {
    Base base;
    EventId from;
    EventId to;
    Term when;
  };
  std::vector<Edge> edges;
  std::vector<std::pair<EventId, EventId>> unsequenced;

  [[nodiscard]] const Program& program() const { return lowered->program(); }
  [[nodiscard]] const Instruction& instruction(const Step& step) const {
    return lowered->instruction(step.thread, step.instruction);
  }
  Term add_variable(Variable variable, IntType type);
  /// A free variable about `event`.
  Term add_free(std::optional<EventId> event = {});
  /// Whether the thread stops in this way; whether any thread does.
  Term stopped(ThreadId thread, Stop::Kind kind);
  Term any_stopped(Stop::Kind kind);
  /// Whether every thread ends.
  Term complete();
  /// Every term of the fields above.
  std::vector<Term*> all_terms();
  /// Adds an initial write for each cell that an event may access or the condition names.
  void add_initial_writes();
};

}  // namespace fenceline::graph
