#pragma once

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// What the threads of a graph leave to be settled between them.
struct Rendezvous {
  /// A step at a barrier. Its `success` and `result` are pending variables, where they are not constant.
  struct Arrival {
    std::size_t step = 0;
    ThreadId thread;
    Term guard;
    /// Null for the start of an iteration, whose `step` is the next one.
    const Barrier* barrier = nullptr;
    Term id;
    Term operand;
    Term lane;
    std::optional<EventId> event;
    Iterations iterations;
  };
  /// Iterations with barriers in them, which are idle as far as their own thread can tell.
  struct Iteration {
    std::size_t first_step = 0;
    std::size_t end_step = 0;
    Term idle_alone;
    /// Pending: whether every thread that it meets is idle too.
    Term idle;
  };

  /// Notes that a thread starts an iteration of the innermost loop. If a barrier in that loop meets by place,
  /// the threads must agree on the count, so none of them may drop the iteration unless all do.
  void start_iteration(const EventGraph& graph, ThreadId thread, const Iterations& loops, Term guard);

  /// Thread by thread, in the order of the steps.
  std::vector<Arrival> arrivals;
  std::vector<Iteration> iterations;
};

/// The widest group that meets by place in a loop, or `None`.
Scope reach_in(const Body& body, const Loop& loop);

/// Works out who meets whom and which barriers open, and leaves no pending variable in the graph.
void settle_barriers(EventGraph& graph, const Rendezvous& rendezvous, const Deadline& deadline);

}  // namespace fenceline::graph
