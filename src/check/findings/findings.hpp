#pragma once

#include "check/hangs/reordering.hpp"

namespace fenceline::checks {

// Each describes an execution that met the goal of its question.

Finding outcome_finding(Solver& solver, const Execution& execution);
Finding assertion_finding(Solver& solver, const Execution& execution, const Excuses& excuses);
/// `unrolling` is the solver's.
Finding flag_finding(const Context& context, const graph::Unrolling& unrolling, Solver& solver,
                     const Execution& execution, const std::string& flag, const Excuses& excuses);
Finding hang_finding(Solver& solver, const Execution& execution);
Finding reordering_finding(Solver& solver, const Execution& execution,
                           const std::vector<Reordering::Denial>& denials);

}  // namespace fenceline::checks
