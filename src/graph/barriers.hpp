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
    const Barrier* barrier = nullptr;
    Term id;
    Term operand;
    Term lane;
    std::optional<EventId> event;
    Iterations iterations;
  };
  /// The start of an iteration of a loop in which threads meet by place.
  struct Start {
    ThreadId thread;
    Iterations iterations;
    Term guard;
  };
  /// Consecutive iterations of one loop, in which a thread meets others.
  struct Stretch {
    ThreadId thread;
    /// Those of the last.
    Iterations iterations;
    int first_iteration = 0;
    std::size_t first_step = 0;
    std::size_t end_step = 0;
    /// Whether they are idle as far as their own thread can tell.
    Term idle_alone;
    /// Pending: whether every thread that it meets is idle too.
    Term idle;
  };

  void start_iteration(const EventGraph& graph, ThreadId thread, const Iterations& loops, Term guard);
  /// Whether the iterations up to the latest step are idle, where `guard` is true, given whether they are to
  /// their own thread. If they have a barrier, that is not known yet.
  Term idle_together(EventGraph& graph, Stretch stretch, Term guard, Term idle_alone);

  /// Thread by thread, in the order of the steps.
  std::vector<Arrival> arrivals;
  std::vector<Start> starts;
  std::vector<Stretch> stretches;
  bool wants_dependencies = false;
};

/// The widest group that meets by place in the innermost of `loops`, or `None`.
Scope reach_in(const LoweredProgram& lowered, ThreadId thread, const Iterations& loops);

/// Works out who meets whom and which barriers open, and leaves no pending variable in the graph.
void settle_barriers(EventGraph& graph, const Rendezvous& rendezvous, const Deadline& deadline);

}  // namespace fenceline::graph
