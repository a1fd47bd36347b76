#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

/// Unrolls each loop of a test deeper until no consistent execution reaches a bound. Only then is "no" an
/// answer.
class Deepening {
 public:
  explicit Deepening(const Context& context, bool dependencies = false)
      : context_(context), unrolling_{.dependencies = dependencies}, leaps_(true), counting_(Counting::Due) {}
  /// Of a variation on an unrolling that has been deepened, and so needs no leaps.
  Deepening(const Deepening& basis, graph::Unrolling unrolling)
      : context_(basis.context_), unrolling_(std::move(unrolling)), repeats_kept_(basis.repeats_kept_) {}

  /// Calls `ask` at each depth, until the unrolling is complete, or `ask` returns true to say that it needs
  /// no deeper one, or the deepening runs out. Throws `Interrupted`, and `TooLarge` for the first unrolling.
  void run(const std::function<bool(Solver&)>& ask);
  void run() {
    run([](Solver&) { return false; });
  }

  /// Of the current depth.
  Solver& solver();
  [[nodiscard]] const graph::Unrolling& unrolling() const { return unrolling_; }
  [[nodiscard]] int deepest() const;
  bool is_complete();
  /// Whether some execution reaches a bound, if only by repeating itself.
  bool is_cut();
  /// As `is_complete`, but for executions in which a loop runs long because of a write that its thread makes
  /// later.
  bool reaches_no_bound() { return is_complete() || reaches_no_bound_; }
  /// Whether some loop can repeat itself more often than is unrolled, though that adds no outcome.
  [[nodiscard]] bool leaves_out_repeats() const { return repeats_kept_.has_value(); }
  /// Whether a few more iterations should be enough for that.
  bool is_about_to_cover_repeats() {
    return !is_complete() && repeats_kept_ && deepest() <= 2 * *repeats_kept_;
  }
  /// Names a loop that the unrolling does not cover.
  [[nodiscard]] const std::string& why_incomplete() const { return why_incomplete_; }

 private:
  /// Whether the repeats that matter are still to be counted at this depth.
  enum class Counting : std::uint8_t { Due, Done, Never };

  /// Whether a thread stops at a bound with no repeat to spare.
  Term is_short(Solver& solver, const Stop& stop) const;
  bool counts_repeats(const Execution& execution);
  /// An execution that reaches the bound of some other loop adds its loops to `reached_`.
  bool reach_another_loop(Solver& solver, const std::vector<Stop>& stops);
  bool reach_by_leaping();
  bool deepen();

  const Context& context_;
  graph::Unrolling unrolling_;
  bool leaps_ = false;
  Counting counting_ = Counting::Never;
  /// See `repeats_that_matter`.
  std::optional<int> repeats_kept_;
  /// The check's deadline, with a budget for a deep unrolling.
  Deadline deadline_ = context_.deadline;
  std::unique_ptr<Solver> solver_;
  std::optional<bool> complete_;
  bool reaches_no_bound_ = false;
  std::set<const Loop*> reached_;
  std::string why_incomplete_;
  /// The last unrolling that had no budget of its own, and the events of the first.
  std::optional<graph::Unrolling> shallow_;
  std::size_t first_events_ = 0;
};

}  // namespace fenceline::checks
