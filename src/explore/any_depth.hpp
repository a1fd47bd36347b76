#pragma once

#include "explore/search/plan.hpp"
#include "explore/search/subject.hpp"

namespace fenceline::explore {

/// Tries to prove that a test does not hang, however long the loops that write `cells` go on. `plan` says
/// where threads may be preempted.
bool ends_at_any_depth(const Subject& subject, const Plan& plan, const std::set<CellId>& cells,
                       const questions::Question& hang);

}  // namespace fenceline::explore
