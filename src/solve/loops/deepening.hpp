#pragma once

#include "solve/context.hpp"

namespace fenceline::solve {

/// Unrolls each loop of a test deeper until no consistent execution reaches a bound. Only then is "no" an
/// answer.
class Deepening {
 public:
  explicit Deepening(const Context& context, graph::Dependencies dependencies = graph::Dependencies::Omitted)
      : context_(context),
        unrolling_{.dependencies = dependencies},
        role_(Role::Basis),
        counting_(Counting::Due) {}
  /// Of a variation on an unrolling that has been deepened.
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
  /// Whether no execution reaches a bound, but through repeats that nothing notices.
  bool is_complete();
  /// The same, without a search.
  [[nodiscard]] bool is_known_to_be_complete() const { return reach_ == Reach::NoBound; }
  /// Whether some execution reaches a bound, if only by repeating itself.
  bool is_cut();
  /// As `is_complete`, but for executions in which a loop runs long because of a write that its thread makes
  /// later.
  bool reaches_no_bound() { return is_complete() || reach_ == Reach::BoundIfThreadsSkipAhead; }
  /// Whether some loop can repeat itself more often than is unrolled, though that adds no outcome.
  [[nodiscard]] bool leaves_out_repeats() const { return repeats_kept_.has_value(); }
  /// Whether a few more iterations should be enough for that.
  bool is_about_to_cover_repeats() {
    return !is_complete() && repeats_kept_ && deepest() <= 2 * *repeats_kept_;
  }
  /// Names a loop that the unrolling does not cover.
  [[nodiscard]] const std::string& why_incomplete() const { return why_incomplete_; }

 private:
  /// How far executions get at the current depth.
  enum class Reach : std::uint8_t {
    Unchecked,
    /// None reaches a bound as it is, and skipping ahead is still to be tried.
    NoBoundDirectly,
    NoBound,
    BoundIfThreadsSkipAhead,
    Bound,
  };
  /// A variation relies on what its basis has proved by skipping ahead.
  enum class Role : std::uint8_t { Basis, Variation };
  /// Whether the repeats that matter are still to be counted at this depth.
  enum class Counting : std::uint8_t { Due, Done, Never };

  /// Whether a thread stops at this bound, and not just because it has repeated itself more than can matter.
  Term is_cut_short(Solver& solver, const Stop& stop) const;
  /// The same for any of the stops, in a loop that is not yet in `reached_`.
  Term cuts_another_loop(Solver& solver, const std::vector<Stop>& stops) const;
  /// Adds to `reached_` the loops that the solution cuts short.
  void note_cut_loops(Solver& solver, const std::vector<Stop>& stops, Solution solution);
  /// Returns whether it has found a number of repeats that is enough.
  bool count_repeats(const Solution& solution);
  /// These return whether they have added a loop to `reached_`.
  bool reach_another_loop();
  bool reach_by_skipping_ahead();
  bool deepen();

  const Context& context_;
  graph::Unrolling unrolling_;
  Role role_ = Role::Variation;
  Counting counting_ = Counting::Never;
  /// See `repeats_that_matter`.
  std::optional<int> repeats_kept_;
  /// The check's deadline, with a budget for a deep unrolling.
  Deadline deadline_ = context_.deadline;
  std::unique_ptr<Solver> solver_;
  Reach reach_ = Reach::Unchecked;
  /// The loops that must go deeper.
  std::set<const Loop*> reached_;
  std::string why_incomplete_;
  /// The last unrolling that had no budget of its own, and the events of the first.
  std::optional<graph::Unrolling> shallow_;
  std::size_t first_events_ = 0;
};

}  // namespace fenceline::solve
