#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

/// Fills in what a result says of its test before anything is asked.
Result blank_result(const Context& context);

/// Lists the states of the solver's unrolling into `result`, sorted even if it is interrupted. Returns
/// whether it listed them all. `settling` receives an execution that settles `holds`, if it meets one.
bool list_states(const Context& context, Solver& solver, Result& result, std::optional<Execution>& settling);

void count_executions(Solver& solver, Result& result);

/// Answers the expectation lines of a Khronos test.
void answer_queries(const Context& context, Solver& solver, Result& result);

}  // namespace fenceline::checks
