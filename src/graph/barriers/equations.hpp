#pragma once

#include <map>

#include "graph/event_graph.hpp"
#include "support/deadline.hpp"

namespace fenceline::graph {

/// The definitions of a graph's pending variables, which may refer to each other.
class Equations {
 public:
  Equations(EventGraph& graph, const Deadline& deadline) : graph_(graph), deadline_(deadline) {}

  void define(Term pending, Term definition) { definitions_[pending] = definition; }
  /// Replaces each variable in `roots` that has a definition by that definition.
  void substitute(std::span<Term> roots);
  /// Replaces the definitions by their least solution, in which none refers to a pending variable.
  void solve();

 private:
  void solve_cycle(const std::vector<std::size_t>& pendings);

  EventGraph& graph_;
  const Deadline& deadline_;
  std::map<std::size_t, Term> definitions_;
};

}  // namespace fenceline::graph
