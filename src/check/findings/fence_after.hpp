#pragma once

#include <algorithm>

#include "execution/execution.hpp"

namespace fenceline::checks {

/// A fence of any kind between a write and the wait of its thread. No compiler moves a store across one.
inline const Origin* fence_after(const Execution& execution, std::size_t write) {
  const auto found = std::ranges::find_if(execution.actions, [&](const Execution::Action& action) {
    return action.kind == Execution::Action::Kind::Fence && action.thread == execution.events[write].thread &&
           action.first_event > write && !action.repeats;
  });
  return found == execution.actions.end() ? nullptr : found->origin;
}

}  // namespace fenceline::checks
