#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// Every way in which an assertion can fail: those of the graph, and the uses of memory that is unset, whose
/// life is over, or that is another workgroup's.
std::vector<graph::Failure> failures_of(Solver& solver);
/// Whether `failures_of` misses something under a model with no `hb`. It does if a thread may reach another's
/// local variable.
bool needs_happens_before(Solver& solver);

/// Throws `Error` if some execution does what fenceline has no meaning for, such as reading half of a cell.
void refuse_unsupported(const Context& context, Solver& solver);

/// Whether `event` happens before the step; and the other way round.
Term happens_before(Solver& solver, std::size_t event, const graph::Step& step);
Term happens_before(Solver& solver, const graph::Step& step, std::size_t event);

}  // namespace fenceline::solve
