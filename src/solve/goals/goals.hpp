#pragma once

#include "solve/context.hpp"
#include "solve/goals/faults.hpp"

/// A goal is a Boolean term that is true of the solutions that a search is for.
namespace fenceline::solve {

// The goal of a question is true in just those solutions whose executions are witnesses of the question. The
// goals for `Hangs` and `Reorders` are in `solve/hangs`.

Term goal_of(Solver& solver, const questions::Ends& ending);
Term goal_of(Solver& solver, const questions::RaisesFlag& flag);
Term goal_of(Solver& solver, const questions::FailsAssertion& assertion);

/// Whether the relation has some pair.
Term has_pair(Solver& solver, cat::NodeId node);
/// Whether more than `count` of the conditions are true.
Term more_than(graph::Terms& terms, const std::vector<Term>& conditions, int count);

/// Whether `write`, the write of an RMW, undoes the write `other`: in coherence, `other` follows the write
/// that the RMW read, but does not follow `write`.
Term overwrites(Solver& solver, std::size_t write, std::size_t other);
/// Whether an RMW in an idle iteration `overwrites` some write.
Term overwrites_when_idle(Solver& solver);

}  // namespace fenceline::solve
