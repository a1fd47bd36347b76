#pragma once

#include "questions/engine.hpp"
#include "solve/solver.hpp"

namespace fenceline::solve {

using graph::Event;
using graph::EventId;
using graph::Solution;
using graph::Stop;
using graph::Term;

/// A task, and what its solvers share.
struct Context : questions::Task {
  Workspace& workspace;

  [[nodiscard]] const Program& program() const { return lowered.program(); }
  /// The goal, for only those solutions that start with the task's prefix.
  Term narrowed(Solver& solver, Term goal) const;
  std::optional<Solution> find(Solver& solver, Term goal) const {
    return solver.find(narrowed(solver, goal));
  }
  /// Whether the task asks only about the first accesses of each thread.
  [[nodiscard]] bool is_about_first_accesses() const { return prefix && prefix->accesses; }
  /// Whether a thread that stops like this has gone as far as the task needs.
  Term has_gone_far_enough(graph::EventGraph& graph, const Stop& stop) const;
};

}  // namespace fenceline::solve
