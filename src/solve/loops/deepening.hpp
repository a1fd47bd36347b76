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
        role_(Role::Original),
        counting_(Counting::Due) {}
  /// Deepens a variation of an unrolling that `original` has deepened, such as one with extra fates. It
  /// relies on the original's count of repeats, and on what that has proved by skipping ahead.
  Deepening(const Deepening& original, graph::Unrolling unrolling)
      : context_(original.context_),
        unrolling_(std::move(unrolling)),
        repeats_kept_(original.repeats_kept_) {}

  /// Calls `ask` at each depth, until the unrolling is complete, or `ask` returns true to say that it needs
  /// no deeper one, or the deepening runs out. Throws `Interrupted`, and `TooLarge` for the first unrolling.
  void run(const std::function<bool(Solver&)>& ask);
  void run() {
    run([](Solver&) { return false; });
  }

  /// The solver for the current depth.
  Solver& solver();
  [[nodiscard]] const graph::Unrolling& unrolling() const { return unrolling_; }
  [[nodiscard]] int deepest() const;
  /// Whether no execution reaches a bound, other than through repeats that nothing notices.
  bool is_complete();
  /// Whether `is_complete` has already been found true at this depth. This makes no search.
  [[nodiscard]] bool is_known_to_be_complete() const { return reach_ == Reach::NoBound; }
  /// Whether some execution reaches a bound, if only by repeating itself.
  bool is_cut();
  /// Like `is_complete`, but it ignores executions in which a loop runs long only because of a write that its
  /// own thread makes later.
  bool reaches_no_bound() { return is_complete() || reach_ == Reach::BoundIfThreadsSkipAhead; }
  /// Whether some loop can repeat itself more often than is unrolled, though that adds no outcome.
  [[nodiscard]] bool leaves_out_repeats() const { return repeats_kept_.has_value(); }
  /// Whether the unrolling is incomplete, but the repeats that matter have been counted and a few more
  /// iterations should cover them.
  bool is_about_to_cover_repeats() {
    return !is_complete() && repeats_kept_ && deepest() <= 2 * *repeats_kept_;
  }
  /// Names a loop that the unrolling does not cover.
  [[nodiscard]] const std::string& why_incomplete() const { return why_incomplete_; }

 private:
  /// How far executions get at the current depth.
  enum class Reach : std::uint8_t {
    Unchecked,
    /// No execution of the exact graph reaches a bound, but skipping ahead has not been tried yet.
    NoBoundDirectly,
    NoBound,
    BoundIfThreadsSkipAhead,
    BoundIfIdleIterationsCount,
    Bound,
    /// Deeper unrollings have been tried in vain, and this is the shallow one that is kept in their place.
    BoundPastTheBudget,
  };
  /// Only an `Original` tries skipping ahead.
  enum class Role : std::uint8_t { Original, Variation };
  /// Whether the repeats that matter are still to be counted at this depth.
  enum class Counting : std::uint8_t { Due, Done, Never };

  /// Whether a thread stops at this bound and a deeper unrolling could show more. That is not so if it has
  /// already repeated itself more often than can matter, or has gone as far as the task needs.
  Term is_cut_short(Solver& solver, const Stop& stop) const;
  /// Whether `is_cut_short` holds for one of `stops` whose loop is not yet in `loops_to_deepen_`.
  Term cuts_another_loop(Solver& solver, const std::vector<Stop>& stops) const;
  /// Adds to `loops_to_deepen_` the loops that the solution cuts short.
  void note_cut_loops(Solver& solver, const std::vector<Stop>& stops, Solution solution);
  /// Sets `repeats_kept_`, if that is due and `solution` reaches a bound after a repeat. Returns whether it
  /// found a number of repeats that is enough.
  bool count_repeats(const Solution& solution);
  /// These two return whether they found that a bound may be reached, and add its loop to `loops_to_deepen_`.
  bool reach_another_loop();
  bool reach_by_skipping_ahead();
  /// Raises the bounds of the loops that are reached. Returns false if a limit stops that.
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
  std::set<const Loop*> loops_to_deepen_;
  std::string why_incomplete_;
  /// The last unrolling before the budget for deep unrollings began. It is the fallback if deepening fails.
  std::optional<graph::Unrolling> shallow_;
  /// The number of events in the first unrolling.
  std::size_t first_events_ = 0;
};

}  // namespace fenceline::solve
