#pragma once

#include "explore/search/state.hpp"

namespace fenceline::explore {

/// Records in the state's gaps the writes that may sink below the loop in which a thread of a real program
/// has stopped.
void note_sinking_writes(State& state, std::size_t thread);

}  // namespace fenceline::explore
