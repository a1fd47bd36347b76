#pragma once

#include "grid/search/judge.hpp"

namespace fenceline::grid {

/// Runs a program with every combination of choices, until the judge has no aims left. Returns how many runs
/// that took. It stops early, too, once the notes have a lesson that the plan lacks.
std::uint64_t search(const Subject& subject, const Plan& plan, Notes& notes, Oracle& oracle, Judge& judge);

}  // namespace fenceline::grid
