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
  /// For each register, the reads that its value depends on. Empty if dependencies are not tracked.
  std::vector<Sources> sources;
  /// The same for the reads that only pick its value. See `Assign::Dependence`. Empty until there is one.
  std::vector<Sources> picks;
  /// The reads that the branches so far depend on: the sources of `ctrl` for each later event.
  Sources control;
  /// What the code for a CPU makes of C's `?:`. Where that picks, so does a comparison.
  enum class Selects : std::uint8_t { Compute, Pick, Branch } selects = Selects::Compute;

  [[nodiscard]] Sources sources_of(const Expr& expression, Terms& terms) const;
  [[nodiscard]] Sources picks_of(const Expr& expression, Terms& terms) const;
  /// The sources and the picks together.
  [[nodiscard]] Sources deciders_of(const Expr& expression, Terms& terms) const;
  /// Adds to `control` the branches that computing the expression takes. Those on `unread` are left out.
  void branch_within(const Expr& expression, std::optional<RegisterId> unread, Terms& terms);
  void set(RegisterId id, Term value, Sources from = {}, Sources picked_by = {});
  void assign(const Assign& assign, Terms& terms);
  /// Merges in another path to the same place. No execution takes both.
  void join(Path other, EventGraph& graph);
};

/// Those of `sources`, in the executions where `condition` is true.
Sources only_if(Sources sources, Term condition, Terms& terms);
Sources unite(const Sources& first, const Sources& second, Terms& terms);

}  // namespace fenceline::graph
