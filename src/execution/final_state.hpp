#pragma once

#include <unordered_set>

#include "execution/execution.hpp"
#include "support/hash.hpp"

namespace fenceline {

/// The final values that a list of states shows.
using FinalState = std::vector<Value>;
using StateSet = std::unordered_set<FinalState, SequenceHash>;

inline FinalState final_state_of(const Execution& execution) {
  FinalState state;
  state.reserve(execution.observed.size());
  for (std::size_t i = 0; i < execution.observed.size(); ++i) {
    if (execution.layout->observed[i].is_listed) state.push_back(execution.observed[i]);
  }
  return state;
}

}  // namespace fenceline
