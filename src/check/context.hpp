#pragma once

#include "check/check.hpp"
#include "solve/solver.hpp"

namespace fenceline::checks {

using graph::Event;
using graph::EventId;
using graph::Execution;
using graph::Stop;
using graph::Term;
using solve::Solver;

/// What every part of one check needs.
struct Context {
  /// Throws `NotExpressible`, or `Error` for an option that makes no sense.
  Context(const Program& its_program, const cat::Model& its_model, const Options& its_options,
          solve::Workspace& its_workspace);

  const Program& program;
  const cat::Model& model;
  const Options& options;
  solve::Workspace& workspace;
  Deadline deadline;
  LoweredProgram lowered;
  /// If set, only executions that start as this one does count.
  const Replay* pinned = nullptr;
  /// Whether a finding is worth further searches, to say what causes it.
  bool diagnoses = true;

  /// An execution in which `goal` is true, among those that count.
  std::optional<Execution> find(Solver& solver, Term goal) const;
};

/// The values that each thread read.
std::vector<std::vector<Value>> reads_of(const graph::EventGraph& graph, const Execution& execution);
/// Whether the threads start by reading `reads`.
Term reads_are(graph::EventGraph& graph, const std::vector<std::vector<Value>>& reads);

}  // namespace fenceline::checks
