#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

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

  /// No weak compare-exchange fails spuriously for ever, barriers repeat only with all their threads, and no
  /// sleeper has been notified.
  Term is_steady();
  /// Each repeated read sees the last of the writes before the repetition, or a repeated one; and the
  /// repeated writes leave memory as they found it.
  Term sees_last_writes();

  /// The writes that `read` may read from.
  [[nodiscard]] std::vector<std::size_t> sources(std::size_t read) const;
  /// Whether a write for which `counts` is true follows `write` in coherence.
  Term is_followed(std::size_t write, const std::function<Term(std::size_t)>& counts);

 private:
  Term restores_memory();
  Term happens_before(std::size_t event, const graph::Step& step);
  Term is_eligible(const graph::Sleep& sleep, const graph::Step& notification);
  Term sleepers_stay();

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  std::vector<Term> events_;
  std::vector<Term> steps_;
  std::vector<Term> threads_;
};

}  // namespace fenceline::checks
