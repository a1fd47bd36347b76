#pragma once

#include "check/deepening.hpp"

namespace fenceline::checks {

/// Whether it is proved that no execution hangs under the fair scheduler, however long the loops that `basis`
/// leaves uncovered run.
bool ends_at_any_depth(const Context& context, Deepening& basis);

}  // namespace fenceline::checks
