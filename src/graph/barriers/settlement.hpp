#pragma once

#include "graph/barriers.hpp"
#include "graph/barriers/equations.hpp"

namespace fenceline::graph {

using Arrival = Rendezvous::Arrival;

/// Arrivals that all meet the same threads, and those threads. What follows from that is worked out once for
/// all of them, which keeps the work near linear in the threads.
struct Gathering {
  struct Guest {
    const Arrival* arrival = nullptr;
    /// Whether it runs, and is at this barrier.
    Term meets;
    /// The same, given that the barrier opens.
    Term present;
    /// False if it comes after a quorum.
    Term publishes = always;
  };

  std::vector<const Arrival*> hosts;
  /// By thread. The hosts are among them.
  std::vector<Guest> guests;
  /// The threads that it may wait for in vain, and when it does.
  std::vector<std::pair<ThreadId, Term>> missing;
};

/// What the stages of `settle_barriers` share.
struct Settlement {
  EventGraph& graph;
  const Deadline& deadline;
  /// A copy, in which a stage may simplify the terms.
  std::vector<Arrival> arrivals;
  Equations equations{graph, deadline};
  std::vector<Gathering> gatherings;
  /// The variables that the stages have added. Most turn out not to be needed.
  std::vector<Term> unknowns;

  [[nodiscard]] const Step& step(const Arrival& arrival) const { return graph.steps[arrival.step]; }
  /// A Boolean that is free where `guard` is true, and otherwise 0.
  Term choice(ThreadId thread, Term guard);
  Term any_value(ThreadId thread, IntType type);
  /// Defines the results of the hosts, and keeps the gathering.
  void add(Gathering gathering);
};

/// Each adds the gatherings of its kind of barrier, and defines when they open.
void meet_by_count(Settlement& settlement);
void meet_by_place(Settlement& settlement);

void define_results(Settlement& settlement, const Gathering& gathering);
void define_idling(Settlement& settlement, const Rendezvous& rendezvous);
/// Adds the dependencies that pass through shuffles and votes, once the equations are solved.
void depend_across_lanes(Settlement& settlement);
/// Limits what `__activemask()` may give.
void agree_on_active_lanes(EventGraph& graph, const Deadline& deadline);

/// For each step, whether it is among those that some stop repeats.
std::vector<bool> repeated_steps(const EventGraph& graph);

}  // namespace fenceline::graph
