#pragma once

#include <vector>

#include "execution/execution.hpp"

namespace fenceline::questions {

/// For each event, whether it is in some set.
using EventSet = std::vector<bool>;

/// The events of the iterations that the threads repeat.
EventSet repeated_events(const Execution& execution);

/// Whether the `repeated` events can happen again and again, each time after all that has happened so far.
/// The `withheld` writes never become visible.
bool can_repeat_for_ever(const Execution& execution, const EventSet& repeated, const EventSet& withheld);

}  // namespace fenceline::questions
