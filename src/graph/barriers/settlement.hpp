#pragma once

#include "graph/barriers.hpp"
#include "graph/barriers/equations.hpp"

namespace fenceline::graph {

using Arrival = Rendezvous::Arrival;

/// One run of a barrier, as some arrivals see it: the `receivers`, which all meet the same `participants`. At
/// a plain `__syncthreads()`, both are one arrival from each thread of the block. Whether the barrier opens,
/// and what it computes, is worked out once for all the receivers, which keeps the work near linear in the
/// threads.
struct BarrierInstance {
  /// An arrival that the receivers may meet.
  struct Participant {
    const Arrival* arrival = nullptr;
    /// Whether the arrival runs and belongs to this instance, given that a receiver runs.
    Term meets;
    /// `meets`, given also that the barrier opens. It is often just `always`.
    Term present;
    /// Whether the arrival is ordered before the receivers. False if it comes after the quorum was reached.
    Term publishes = always;
  };

  /// The arrivals that get their `success` and `result` from this instance.
  std::vector<const Arrival*> receivers;
  /// In the order of their threads. The receivers are among them.
  std::vector<Participant> participants;
  /// Each thread that the barrier may wait for in vain, with the condition under which it does.
  std::vector<std::pair<ThreadId, Term>> missing;
  /// Each thread that may let it open by exiting.
  std::vector<Exit> exits;
};

/// What the stages of `settle_barriers` share.
struct Settlement {
  EventGraph& graph;
  const Deadline& deadline;
  /// A copy of `Rendezvous::arrivals`, in which a stage may simplify the terms.
  std::vector<Arrival> arrivals;
  Equations equations{graph, deadline};
  std::vector<BarrierInstance> instances;
  /// The variables that the stages have added. Most turn out not to be needed.
  std::vector<Term> unknowns;

  [[nodiscard]] const Step& step(const Arrival& arrival) const { return graph.steps[arrival.step]; }
  /// A Boolean that is free where `guard` is true, and otherwise 0.
  Term choice(ThreadId thread, Term guard);
  Term any_value(ThreadId thread, IntType type);
  /// Defines the results of the receivers, and adds the instance to `instances`.
  void add(BarrierInstance instance);
};

/// Each adds the instances of one kind of barrier (see `Barrier::Members`), and defines when they open.
void meet_by_count(Settlement& settlement);
void meet_by_place(Settlement& settlement);

void define_results(Settlement& settlement, const BarrierInstance& instance);
/// Defines the pending `idle` variable of each `IterationSpan`.
void define_idling(Settlement& settlement, const Rendezvous& rendezvous);
/// Adds the dependencies that pass through shuffles, votes and waiting, once the equations are solved.
void depend_across_lanes(Settlement& settlement);
/// Adds the dependencies of what follows a barrier on the exits that open it, once the equations are solved.
void depend_on_exits(Settlement& settlement);
/// Adds `syncwait`, once the solution has been substituted.
void add_wait_order(Settlement& settlement);
/// Limits what `__activemask()` may give.
void agree_on_active_lanes(EventGraph& graph, const Deadline& deadline);

/// For each step, whether it is among those that some stop repeats.
std::vector<bool> repeated_steps(const EventGraph& graph);

}  // namespace fenceline::graph
