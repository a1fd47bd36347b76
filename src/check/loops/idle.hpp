#pragma once

#include <set>

#include "check/context.hpp"

namespace fenceline::checks {

/// The loops that can have an idle iteration.
std::set<const Loop*> idle_loops(const graph::EventGraph& graph);
/// Those in whose idle iterations something could fail (for "assert_fails") or raise the flag of that name.
std::set<const Loop*> idle_loops_at_fault(Solver& solver, const std::string& question);
/// The unrolling in which these loops go on after one idle iteration.
graph::Unrolling sparing(graph::Unrolling unrolling, const std::set<const Loop*>& loops);

}  // namespace fenceline::checks
