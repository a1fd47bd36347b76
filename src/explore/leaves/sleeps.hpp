#pragma once

#include "explore/search/state.hpp"

namespace fenceline::explore {

/// Whether a waiting thread has read a value that other threads' loops keep only from one sleep to the next.
/// While they sleep it sees another, so it does not starve. This is `lock()` beside a loop of timed waits.
bool is_let_in_by_a_sleep(const State& state, const Event& access);

}  // namespace fenceline::explore
