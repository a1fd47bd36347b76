#pragma once

#include <utility>
#include <vector>

#include "graph/event.hpp"

/// The parts of an event graph that say where threads may stop, and what they may wait for.
namespace fenceline::graph {

/// A point in time of one thread: each loop that it is in, outermost first, with the count of iterations
/// done.
using Iterations = std::vector<std::pair<const Loop*, int>>;

/// A place where lanes of a subgroup in lockstep may wait for other lanes, or "park": at the start of either
/// arm of a branch, where the arms rejoin, or, if the lanes have different code, at its start or end.
struct ParkingPlace {
  enum class Kind : std::uint8_t { FallenThrough, Jumped, Rejoined, Start, End };
  Kind kind = Kind::Start;
  /// The branch, or the point of rejoining.
  std::size_t instruction = 0;

  friend bool operator==(const ParkingPlace&, const ParkingPlace&) = default;
};

/// A way for a thread's events to end. In each execution, `when` is true for exactly one stop of each thread.
struct Stop {
  Fate fate = Fate::Ended;
  ThreadId thread;
  Term when;
  /// The barrier or wait, or the header of the loop.
  std::size_t instruction = 0;
  /// The steps and the events that the thread repeats. If it repeats none, these ranges are empty, and lie at
  /// the place of the stop.
  std::size_t first_step = 0;
  std::size_t end_step = 0;
  EventId first_event;
  EventId end_event;
  Iterations iterations;
  /// The index in `Waiting::passages` at which the repeated iterations begin.
  std::size_t first_passage = 0;
  ParkingPlace place;

  [[nodiscard]] bool repeats() const { return loops(fate); }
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

/// Two steps that meet at one barrier, if `when` is true.
struct Meeting {
  std::size_t step = 0;
  std::size_t other_step = 0;
  Term when;
};

/// A thread that the barrier of `step` waits for and that does not arrive, if `when` is true.
struct Absence {
  std::size_t step = 0;
  ThreadId thread;
  Term when;
};

/// An `atomic::wait` that blocks after `read`, if `when` is true.
struct Sleep {
  EventId read;
  Term when;
  /// True if the thread is woken and looks again; false if it sleeps for ever.
  bool wakes = false;
};

/// A `notify_one` that ends a sleep, if `when` is true.
struct Wake {
  std::size_t step = 0;
  std::size_t sleep = 0;
  Term when;
};

/// A lane that passes a parking place without parking there, if `when` is true.
struct Passage {
  ThreadId thread;
  ParkingPlace place;
  Iterations iterations;
  Term when;
};

/// How threads may wait for each other: in loops, at barriers, in `atomic::wait` and in lockstep.
struct Waiting {
  std::vector<Repeat> repeats;
  std::vector<Meeting> meetings;
  std::vector<Absence> absences;
  std::vector<Sleep> sleeps;
  std::vector<Wake> wakes;
  std::vector<Passage> passages;
};

}  // namespace fenceline::graph
