#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// Where threads keep changing memory for ever, no goal is exact. This says which way a goal may err.
enum class Aim : std::uint8_t {
  /// Each execution that meets the goal really goes on for ever, but some endless executions may be missed.
  Witness,
  /// If no execution meets the goal, none goes on for ever. One that meets it may be a false alarm.
  Proof,
};

/// The conditions under which threads stay for ever where an execution leaves them.
class Repetition {
 public:
  explicit Repetition(Solver& solver);

  /// Whether the event runs in the iterations that its thread repeats.
  [[nodiscard]] Term repeats(std::size_t event) const { return events_[event]; }
  /// Whether the step runs in the iterations that its thread repeats.
  [[nodiscard]] Term repeats_step(std::size_t step) const {
    return terms_.both(steps_[step], graph_.steps[step].guard);
  }
  /// Whether a thread stops after iterations that it repeats.
  [[nodiscard]] Term loops(ThreadId thread) const { return threads_[thread]; }

  /// No weak compare-exchange fails spuriously for ever, and barriers repeat only with all their threads.
  Term is_steady();
  /// The condition that each repeated read sees either a repeated write or the last of the other writes, and
  /// that the repeated writes leave memory as they found it. `withheld` is empty, or says for each write
  /// whether it never becomes visible.
  Term sees_last_writes(Aim aim, const std::vector<Term>& withheld = {});
  /// Counts the read of a sleeper as repeated, as though it woke now and then to look.
  void include_sleepers();

 private:
  /// The condition that the next round reads the same values. If a repeated read sees a write from before the
  /// repetition, and a repeated write is the last to that cell, the two have one value.
  Term restores_memory(const std::function<Term(std::size_t)>& counts);
  /// Writes that may change memory, each with the condition under which its loop goes on for ever.
  using EndlessWrites = std::vector<std::pair<std::size_t, Term>>;
  EndlessWrites endless_writes();
  /// Whether some repeated write from the same thread and instruction as `like` changes memory.
  Term changes_in_a_cycle(const Event& like);
  /// Whether `writes` may keep changing the cell of `access`. For a read, adds to `needs` that it then sees a
  /// value that they can write.
  Term may_keep_changing(std::size_t access, const EndlessWrites& writes, std::vector<Term>& needs);

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  /// For each event, step and thread: whether it repeats. For a step, that leaves out its own guard.
  std::vector<Term> events_;
  std::vector<Term> steps_;
  std::vector<Term> threads_;
};

/// The writes that `read` may read from.
std::vector<std::size_t> sources_of(Solver& solver, std::size_t read);
/// Whether a write for which `counts` is true follows `write` in coherence.
Term is_followed(Solver& solver, std::size_t write, const std::function<Term(std::size_t)>& counts);

}  // namespace fenceline::solve
