#pragma once

#include <set>

#include "solve/context.hpp"

namespace fenceline::solve {

/// The loops that can have an idle iteration.
std::set<const Loop*> idle_loops(const graph::EventGraph& graph);
/// The loops whose idle iterations may take part in `fault`, which is a failed assertion or a raised flag.
std::set<const Loop*> idle_loops_at_fault(Solver& solver, const questions::Question& fault);
/// Whether one of the checks may hold of an execution only because of its idle iterations.
bool may_need_idle_iterations(Solver& solver, const std::vector<cat::Check>& checks);
/// The unrolling in which these loops go on after one idle iteration.
graph::Unrolling going_on_after_idle(graph::Unrolling unrolling, const std::set<const Loop*>& loops);

}  // namespace fenceline::solve
