#pragma once

#include "explore/search/state.hpp"

namespace fenceline::explore {

/// Whether the model may allow an execution of this code in which an event is a cause of itself.
bool may_have_cycle_of_causes(const machine::Code& code, const cat::Properties& properties);

/// Gives a label of its own to each instruction whose ordering the thread may do without on another path.
/// Returns, for each label, the weakest that can stand in for it.
std::vector<LabelId> relabel_doubtful_orderings(machine::Code& code, const Deadline& deadline);

/// For the read at a step of a thread.
inline Guesser guesser(const State& state, std::size_t thread, std::size_t step) {
  const machine::Stop& stop = state.threads[thread].stop(step);
  return {thread, state.process ? stop.history : stop.cell};
}

/// Records a guess for each cause of a new write that the model may let read from it.
void find_load_buffering_races(State& state, Slot write, CycleSearch::Scratch& scratch);
/// The same at a leaf, for the reads that have guessed.
void find_races_of_guesses(State& state, CycleSearch::Scratch& scratch);

/// In a real program, a graph with guesses has its races recorded only by this: at a leaf, once those are
/// known to be borne out.
void find_all_races(State& state, CycleSearch::Scratch& scratch);

}  // namespace fenceline::explore
