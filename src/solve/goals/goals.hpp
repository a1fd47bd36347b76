#pragma once

#include "solve/context.hpp"
#include "solve/goals/faults.hpp"

/// A goal is a Boolean term that is true of the solutions that a search is for.
namespace fenceline::solve {

// The goal of a question is true in just those solutions whose executions are witnesses of it. Those of
// `Hangs` and `Reorders` are in `solve/hangs`.

Term goal_of(Solver& solver, const questions::Ends& ending);
Term goal_of(Solver& solver, const questions::RaisesFlag& flag);
Term goal_of(Solver& solver, const questions::FailsAssertion& assertion);

/// A relation has some pair.
Term has_pair(Solver& solver, cat::NodeId node);
/// More than `count` of the conditions are true.
Term more_than(graph::Terms& terms, const std::vector<Term>& conditions, int count);

/// The write of an RMW undoes `other`, which came after what it read.
Term overwrites(Solver& solver, std::size_t write, std::size_t other);
/// A write of an idle iteration does so.
Term overwrites_when_idle(Solver& solver);

}  // namespace fenceline::solve
