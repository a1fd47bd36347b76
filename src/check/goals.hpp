#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

/// The test's filter, on the values where the threads stop.
Term passes_filter(Solver& solver);
/// Every thread ends, and the filter passes.
Term finishes(Solver& solver);
/// It finishes, with the condition's proposition true; or false.
Term has_outcome(Solver& solver, bool proposition);

Term fails_assertion(Solver& solver);
/// A relation has some pair.
Term has_pair(Solver& solver, cat::NodeId node);
/// One of the model's flags of this name is raised, whatever the threads do; and in an execution that counts.
Term is_raised(Solver& solver, const std::string& flag);
Term raises_flag(Solver& solver, const std::string& flag);

/// The execution, with values for these terms too.
Execution with_values(Solver& solver, Execution execution, const std::vector<Term>& roots);

/// The write of an RMW undoes `other`, which came after what it read.
Term overwrites(Solver& solver, std::size_t write, std::size_t other);
/// More than `count` of the conditions are true.
Term more_than(graph::Terms& terms, const std::vector<Term>& conditions, int count);

/// An idle iteration writes back a value that another write may have replaced meanwhile.
Term overwrites_when_idle(Solver& solver);

}  // namespace fenceline::checks
