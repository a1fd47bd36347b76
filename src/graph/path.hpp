#pragma once

#include <vector>

#include "graph/event_graph.hpp"

namespace fenceline::graph {

/// The reads that something depends on, sorted, each with the condition under which it does.
using Sources = std::vector<std::pair<EventId, Term>>;

/// A thread's state at one place of its unrolled code, for all the ways of getting there.
struct Path {
  Term guard = never;
  std::vector<Term> registers;
  /// For each register. Empty if dependencies are not wanted.
  std::vector<Sources> sources;
  /// Those of the branches so far.
  Sources control;

  [[nodiscard]] Sources sources_of(const Expr& expression, Terms& terms) const;
  void set(RegisterId id, Term value, Sources from = {});
  /// Takes in another way of getting here, which excludes this one.
  void join(Path other, EventGraph& graph);
};

Sources unite(const Sources& first, const Sources& second, Terms& terms);

}  // namespace fenceline::graph
