#pragma once

#include "explore/search/state.hpp"

namespace fenceline::explore {

/// Whether the chance at which a thread of a real program has stopped is sure to be wasted, whatever the
/// other threads do. Most wake-ups for no reason are.
bool is_wasted_chance(State& state, std::size_t thread);

}  // namespace fenceline::explore
