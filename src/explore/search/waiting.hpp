#pragma once

#include "explore/search/state.hpp"

namespace fenceline::explore {

/// What `Plan::repeated_writes` also has for a site, unless its write always lasts while its thread sleeps.
constexpr std::uint32_t as_missed(std::uint32_t site) { return ~site; }

/// Whether a thread that has come back to a state in a loop goes round again.
bool goes_round_again(const State& state, std::size_t thread);

/// Whether the idle iteration of a thread has just one read, and no write.
bool waits_with_one_read(const State& state, std::size_t thread);

/// Whether an idle thread stays idle in every execution below this node, on a value that has been
/// overwritten. It may pin more events.
bool waits_in_vain(State& state, std::size_t thread);

/// Records in the state's gaps the assumptions that a new write refutes.
void check_assumptions(State& state, Slot slot);

/// Records the accesses of a thread's idle iteration in the state's gaps.
void note_idle_accesses(State& state, std::size_t thread, bool is_pruned);

/// Whether the write can be one that `deadlock_prone` holds back, as far as its own thread's code tells.
bool may_sink(const State& state, const Event& write);

}  // namespace fenceline::explore
