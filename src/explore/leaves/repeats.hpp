#pragma once

#include "explore/search/state.hpp"

/// A repeat is a run of iterations that writes, and that brings its thread back to a state.
namespace fenceline::explore {

/// Records in the state's gaps how many of a thread's repeats cannot be taken out of the execution.
void count_noticed_repeats(State& state, std::size_t thread);

/// How the threads that have stopped in loops or waits stand to the writes that are made only once.
struct Staleness {
  /// Some thread in a loop has missed such a write, or fails for no reason. It cannot go on so for ever.
  bool rules_out_hang = false;
  /// Some thread in a loop has read such a write, and the cell now has another value.
  bool has_moved_on = false;
  /// Some thread cannot go on for ever, even if the writes that may sink are withheld.
  bool rules_out_reordering = false;
  /// Some thread has missed a write that may sink.
  bool has_denial = false;
};
Staleness staleness_of(const State& state);

}  // namespace fenceline::explore
