#pragma once

#include "solve/hangs/hang.hpp"

namespace fenceline::solve {

/// Whether it is proved that no execution hangs under the promises, however long the loops run that
/// `original` leaves uncovered. Its unrolling must have the extra fates that the promises allow.
bool ends_at_any_depth(const Context& context, Deepening& original, const Promises& promises);

}  // namespace fenceline::solve
