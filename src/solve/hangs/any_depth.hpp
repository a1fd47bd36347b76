#pragma once

#include "solve/hangs/hang.hpp"

namespace fenceline::solve {

/// Whether it is proved that no execution hangs under the promises, however long the loops that `basis`
/// leaves uncovered run. It must have the stops that the promises allow.
bool ends_at_any_depth(const Context& context, Deepening& basis, const Promises& promises);

}  // namespace fenceline::solve
