#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// Whether the graph has a sleep and a notification.
bool notifies_sleepers(const graph::EventGraph& graph);
/// Whether each wake-up that happens is one that its notification may cause, and the woken thread then sees
/// what was written before that notification.
Term wakes_are_due(Solver& solver);
/// Whether no notification has to wake a thread that sleeps for ever.
Term sleepers_stay(Solver& solver);
/// Whether `notify_one` wakes some thread at least `count` times.
Term is_woken_often(graph::EventGraph& graph, int count);
/// An upper bound on how often `notify_one` can wake one thread, or 0 if it never has two sleepers to choose
/// from.
int most_wakeups(const graph::EventGraph& graph);

}  // namespace fenceline::solve
