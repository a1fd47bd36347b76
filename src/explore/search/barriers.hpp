#pragma once

#include "explore/search/state.hpp"

/// A barrier is one meeting. Arrivals are events with no order among them, and a thread departs once all are
/// there. A thread's n-th arrival meets the n-th of each other thread of its group that has not ended.
namespace fenceline::explore {

/// The arrivals of other threads that meet this one, so far.
std::vector<Slot> arrivals_meeting(const State& state, Slot arrival);
/// The threads that have neither met it nor ended.
std::vector<ThreadId> threads_missing(const State& state, Slot arrival);
/// For a barrier that has opened: the threads that ended without meeting this arrival.
std::vector<ThreadId> threads_exited(const State& state, Slot arrival);
/// Whether it meets a thread that runs the same code, but is at another call or in another iteration.
bool is_misaligned(const State& state, Slot arrival);

/// Adds to a prepared departure the events that let it happen.
void add_causes_of_departure(State& state, Slot departure);

}  // namespace fenceline::explore
