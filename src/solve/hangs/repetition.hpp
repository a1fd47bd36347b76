#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// Which way a goal errs, where threads keep changing memory for ever.
enum class Aim : std::uint8_t {
  /// Each execution that meets it really goes on for ever.
  Witness,
  /// If none meets it, none goes on for ever.
  Proof,
};

/// The conditions under which threads stay for ever where an execution leaves them.
class Repetition {
 public:
  explicit Repetition(Solver& solver);

  /// Whether the event runs in the iterations that its thread repeats.
  [[nodiscard]] Term repeats(std::size_t event) const { return events_[event]; }
  /// The same of a step.
  [[nodiscard]] Term repeats_step(std::size_t step) const {
    return terms_.both(steps_[step], graph_.steps[step].guard);
  }
  /// Whether a thread stops after iterations that it repeats.
  [[nodiscard]] Term loops(ThreadId thread) const { return threads_[thread]; }

  /// No weak compare-exchange fails spuriously for ever, and barriers repeat only with all their threads.
  Term is_steady();
  /// Each repeated read sees the last of the writes before the repetition, or a repeated one; and the
  /// repeated writes leave memory as they found it. Writes for which `withheld` is true do not count.
  Term sees_last_writes(Aim aim, const std::vector<Term>& withheld = {});
  /// Counts the read of a sleeper as repeated, as though it woke now and then to look.
  void include_sleepers();

 private:
  Term restores_memory(const std::function<Term(std::size_t)>& counts);
  /// Writes that may change memory, each with the condition under which its loop goes on for ever.
  using EndlessWrites = std::vector<std::pair<std::size_t, Term>>;
  EndlessWrites endless_writes();
  /// Whether a repeated write of the same instruction changes memory.
  Term changes_in_a_cycle(const Event& like);
  /// Whether those writes may keep changing the cell of an access. Adds what a read finds there to `needs`.
  Term is_restless(std::size_t access, const EndlessWrites& writes, std::vector<Term>& needs);

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  std::vector<Term> events_;
  std::vector<Term> steps_;
  std::vector<Term> threads_;
};

/// The writes that `read` may read from.
std::vector<std::size_t> sources_of(Solver& solver, std::size_t read);
/// Whether a write for which `counts` is true follows `write` in coherence.
Term is_followed(Solver& solver, std::size_t write, const std::function<Term(std::size_t)>& counts);

}  // namespace fenceline::solve
