#pragma once

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// Each thread is unrolled alone, so what happens at its barriers is not known yet. The unroller records them
/// here and uses pending variables for their outcomes, which `settle_barriers` then defines.
struct Rendezvous {
  /// A thread's step at a barrier. The step's `success` and `result` are pending variables, unless they are
  /// constant.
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
  /// Consecutive iterations of one loop that may be idle, but in which the thread meets other threads.
  struct IterationSpan {
    ThreadId thread;
    /// The loop counts at the last iteration of the span.
    Iterations iterations;
    int first_iteration = 0;
    std::size_t first_step = 0;
    std::size_t end_step = 0;
    /// Whether the iterations are idle as far as their own thread can tell.
    Term idle_alone;
    /// A pending variable: whether the iterations are idle, and so are those of every thread that they meet.
    Term idle;
  };

  void start_iteration(const EventGraph& graph, ThreadId thread, const Iterations& loops, Term guard);
  /// Whether the iterations from the start of `span` to the latest step are idle, on a path with this
  /// `guard`. If they meet no other thread, that is `idle_alone`. Otherwise the span is recorded, and the
  /// result is its pending variable.
  Term idle_together(EventGraph& graph, IterationSpan span, Term guard, Term idle_alone);

  /// Thread by thread, in the order of the steps.
  std::vector<Arrival> arrivals;
  std::vector<Start> starts;
  std::vector<IterationSpan> spans;
  /// Whether dependencies are tracked. Barriers can pass them between threads.
  bool wants_dependencies = false;
  /// Whether the graph is to have `syncwait`.
  bool wants_wait_order = false;
};

/// The widest scope of the barriers that meet by place in the innermost of `loops`; `None` if it has none.
Scope reach_in(const LoweredProgram& lowered, ThreadId thread, const Iterations& loops);

/// Works out which arrivals meet and which barriers open. Afterwards no term of the graph mentions a pending
/// variable.
void settle_barriers(EventGraph& graph, const Rendezvous& rendezvous, const Deadline& deadline);

}  // namespace fenceline::graph
