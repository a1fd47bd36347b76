#pragma once

#include <optional>

#include "explore/search/plan.hpp"
#include "machine/process/shape.hpp"

namespace fenceline::explore {

/// How the events of a search have used one cell.
struct CellUse {
  Labels labels = 0;
  /// Of the events with a cause in another thread that does not happen before them.
  Labels late_labels = 0;
  /// Of the accesses in idle iterations; and of those whose thread was pruned.
  Labels idle_labels = 0;
  Labels pruned_labels = 0;
  /// A bit for each kind of update that was taken to commute.
  std::uint8_t commuted = 0;
  /// It is a local variable, and another thread touches it in an idle iteration.
  bool is_polled_local = false;
  /// A loop that was cut writes it.
  bool keeps_changing = false;
  /// The assumptions about it that the search has relied on, and those that have proved false.
  Assumptions relied_on = 0;
  Assumptions refuted = 0;

  /// Whether the order of its updates, which was left out, can matter.
  [[nodiscard]] bool needs_order() const {
    return commuted != 0 && (labels != 0 || !std::has_single_bit(commuted));
  }
};

/// What a search has seen that keeps it from being a proof, or that may: the loops that it has cut short, and
/// the assumptions of its plan that have turned out false. `Proofs` draws the conclusions.
struct Gaps {
  /// A loop at which a thread was stopped, and the iterations that it had done.
  struct Cut {
    const Origin* origin = nullptr;
    Value iterations = 0;
    /// In a real program, in place of the origin: where it is. And why it has stopped, if not at the limit of
    /// a loop.
    std::string place;
    std::string why;
  };

  std::optional<Cut> bound;
  std::optional<Cut> repeat;
  /// The most repeats of one thread that could not be taken out of an execution.
  std::uint32_t most_noticed = 0;
  /// The same, where a thread that waits with a single read counts as noticing too.
  std::uint32_t most_noticed_by_any = 0;
  bool has_idled = false;
  /// An idle iteration writes back what it read.
  bool has_written_back = false;
  /// Threads that were stopped at repeats may go on for ever, or may be deadlock-prone.
  bool may_hang = false;
  bool may_reorder = false;
  /// An execution is deadlock-prone, unless some iteration counts as one that can wait.
  bool has_unsure_wait = false;

  /// A barrier may wait for a thread that would end if it could see what is written after that barrier.
  bool may_end_in_a_circle = false;

  /// Where a thread has used a value that can be anything.
  const Origin* undefined_value = nullptr;
  bool has_undefined_result = false;
  /// A fault or a state may need another order of the updates that were taken to commute.
  bool needs_order = false;

  /// The values that reads could take from writes that they are causes of, beyond those of the plan.
  Guesses guesses;
  /// The most reads of one execution that have had the choice to guess.
  std::size_t most_guessers = 0;
  /// The goals, by index, and the states that an execution reaches if some dependency is not real.
  std::set<std::size_t> undecided_goals;
  std::set<std::vector<Value>> undecided_states;
  bool is_count_undecided = false;
  /// Where such an execution has that dependency.
  const Origin* undecided_dependency = nullptr;

  std::vector<CellUse> cells;
  UntrackedWrites untracked_writes;

  // The rest is about a real program.

  /// The search assumes that nothing is of some kind, such as a write that may sink, unless its plan lists
  /// it. These are the hashes of the things that it has assumed so of, and of those that it has seen to be of
  /// that kind. If a thing is in both, the next plan lists it.
  struct Assumption {
    mutable HashSet relied_on;
    HashSet refuted;

    [[nodiscard]] bool is_false() const { return relied_on.overlaps(refuted); }
  };
  Assumption sinking_writes;
  Assumption repeated_writes;
  Assumption hazards;
  /// What threads have stopped for.
  machine::Shape needs;
  machine::CounterUses counter_uses;
  /// What a thread has tried only some values of.
  std::string omission;

  void add(const Gaps& other);
};

}  // namespace fenceline::explore
