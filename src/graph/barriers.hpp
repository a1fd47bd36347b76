#pragma once

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// What the threads of a graph leave to be settled between them.
struct Rendezvous {
  /// A step at a barrier. Its `success` and `result` are pending variables, where they are not constant.
  struct Arrival {
    std::size_t step = 0;
    const Barrier* barrier = nullptr;
    Term id;
    Term operand;
    Term lane;
    std::optional<EventId> event;
    /// In GLSL, each iteration of a loop has its own instance of a barrier.
    Iterations instance;
  };
  /// Iterations with barriers in them, which are idle as far as their own thread can tell.
  struct Iteration {
    std::size_t first_step = 0;
    std::size_t end_step = 0;
    Term idle_alone;
    /// Pending: whether every thread that it meets is idle too.
    Term idle;
  };

  std::vector<Arrival> arrivals;
  std::vector<Iteration> iterations;
};

/// Works out who meets whom and which barriers open, and leaves no pending variable in the graph.
void settle_barriers(EventGraph& graph, const Rendezvous& rendezvous, const Deadline& deadline);

}  // namespace fenceline::graph
