#include "check/deepening.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/loops/repeats.hpp"

namespace fenceline::checks {
namespace {

// How far deepening goes unless the user gives a bound. Some loops are never covered, and the cost of a depth
// cannot be told in advance; so, unless the user gives a timeout, the deep ones also share a budget of work.
constexpr int default_bound = 128;
constexpr std::size_t default_events = 600;
constexpr int shallow_bound = 4;
constexpr Work deep_budget = 10'000'000'000;
constexpr Work counting_budget = 10'000'000'000;

}  // namespace

Solver& Deepening::solver() {
  if (!solver_) {
    unrolling_.hard_bound = context_.options.bound;
    solver_ = std::make_unique<Solver>(context_.lowered, unrolling_, context_.model, context_.options,
                                       deadline_, context_.workspace);
    if (first_events_ == 0) first_events_ = solver_->graph().events.size();
  }
  return *solver_;
}

int Deepening::deepest() const {
  int most = 1;
  for (const auto& [loop, bound] : unrolling_.bounds) most = std::max(most, bound);
  return most;
}

Term Deepening::is_short(Solver& solver, const Stop& stop) const {
  if (!repeats_kept_) return stop.when;
  return solver.terms().both(
      stop.when, solver.terms().negation(repeats_more_than(solver.graph(), stop, *repeats_kept_)));
}

// Repeats are worth counting only once they have been seen to lead to a bound.
bool Deepening::counts_repeats(const Execution& execution) {
  if (counting_ != Counting::Due) return false;
  const graph::EventGraph& graph = solver().graph();
  const auto is_cut = [&](const graph::Repeat& repeat) {
    return execution.is_true(repeat.when) && repeat.iterations.back().second > 0 &&
           execution.stop_of(graph, repeat.thread).kind == Stop::Kind::Bound;
  };
  if (std::ranges::none_of(graph.repeats, is_cut)) return false;
  // A solver of its own, which may run out of its budget.
  const Deadline limited = context_.deadline.with_budget(counting_budget);
  try {
    Solver counter(context_.lowered, unrolling_, context_.model, context_.options, limited,
                   context_.workspace);
    repeats_kept_ = repeats_that_matter(context_, counter);
  } catch (const Interrupted& interrupted) {
    if (interrupted.cause != Interrupted::Cause::Budget) throw;
  }
  counting_ = repeats_kept_ ? Counting::Done : Counting::Never;
  return repeats_kept_.has_value();
}

bool Deepening::reach_another_loop(Solver& solver, const std::vector<Stop>& stops) {
  std::vector<Term> ways;
  std::vector<Term> needs;
  for (const Stop& stop : stops) {
    const bool is_bound = stop.kind == Stop::Kind::Bound;
    const Term is_cut = is_bound ? is_short(solver, stop) : graph::never;
    ways.push_back(is_bound && !reached_.contains(stop.iterations.back().first) ? is_cut : graph::never);
    // No thread needs to leap over repeats that do not matter.
    if (&stops == &solver.graph().leaps) needs.push_back(solver.terms().implication(stop.when, is_cut));
  }
  needs.push_back(solver.terms().any(ways));
  const auto execution = context_.find(solver, solver.terms().all(std::move(needs)));
  if (!execution) return false;
  if (&solver == solver_.get() && counts_repeats(*execution)) return reach_another_loop(solver, stops);
  for (const Stop& stop : stops) {
    if (ways[&stop - stops.data()] == graph::never || !execution->is_true(stop.when)) continue;
    if (repeats_kept_ && repeats_in(solver.graph(), *execution, stop) > *repeats_kept_) continue;
    const auto& [loop, iterations] = stop.iterations.back();
    reached_.insert(loop);
    why_incomplete_ = fmt::format(
        "the loop on line {} can run more than {} time{}, and unrolling stopped there (see --bound)",
        context_.program.source->line(context_.lowered.instruction(stop.thread, loop->header).origin.span),
        iterations, iterations == 1 ? "" : "s");
  }
  return true;
}

// With load buffering, what makes a loop run long may come from a write that follows the loop. A thread that
// stops at the bound never makes that write.
bool Deepening::reach_by_leaping() {
  if (!leaps_ || solver().graph().any_stopped(Stop::Kind::Bound) == graph::never ||
      context_.model.properties.no_dependency_cycle)
    return false;
  graph::Unrolling leaping = unrolling_;
  leaping.leaps = leaping.dependencies = true;
  // A leap leaves out the writes of the iterations that it skips. They really depend on what keeps the loop
  // going, so they can be the cause of that only in a model with no rule against thin air.
  if (!context_.model.properties.no_thin_air)
    leaping.skipped = graph::unroll(context_.lowered, leaping, deadline_).changed_in_leaps;
  // Cycles are ruled out by the static bounds, and a verdict must not depend on whether the search uses them.
  Options options = context_.options;
  options.optimise = true;
  const bool is_limited = !leaping.skipped.empty() && !options.timeout && !options.bound;
  const Deadline deadline = is_limited ? context_.deadline.with_budget(deep_budget) : deadline_;
  try {
    Solver ahead(context_.lowered, leaping, context_.model, options, deadline, context_.workspace);
    if (!ahead.may_have_dependency_cycle() || !reach_another_loop(ahead, ahead.graph().leaps)) return false;
  } catch (const Interrupted& interrupted) {
    if (!is_limited || interrupted.cause != Interrupted::Cause::Budget) throw;
    // No loop has been reached, so this is the last depth.
    why_incomplete_ =
        "the model has no rule against thin air, and whether a loop's own writes can keep it going was not "
        "decided (see --timeout)";
    return true;
  }
  why_incomplete_ = "if a thread reads a write that comes later in the loop's thread, " + why_incomplete_;
  return true;
}

bool Deepening::is_complete() {
  if (!complete_ && !context_.model.properties.closed_under_removal &&
      solver().graph().any_stopped(Stop::Kind::Bound) != graph::never) {
    // A cut execution may break an axiom that the whole one keeps, so every loop that is cut goes deeper.
    for (const Stop& stop : solver().graph().stops) {
      if (stop.kind == Stop::Kind::Bound) reached_.insert(stop.iterations.back().first);
    }
    why_incomplete_ =
        "the model has an axiom that asks for events to exist, so a loop with no fixed end cannot be covered";
    complete_ = reaches_no_bound_ = false;
    counting_ = Counting::Never;
  }
  if (!complete_) {
    reaches_no_bound_ = !reach_another_loop(solver(), solver().graph().stops);
    complete_ = reaches_no_bound_ && !reach_by_leaping();
  }
  return *complete_;
}

bool Deepening::is_cut() {
  return !complete_.value_or(false) &&
         context_.find(solver(), solver().graph().any_stopped(Stop::Kind::Bound));
}

bool Deepening::deepen() {
  const Options& options = context_.options;
  if (!options.bound && solver().graph().events.size() > std::max(default_events, 4 * first_events_))
    return false;
  const bool is_hopeless = reaches_no_bound_ || !context_.model.properties.closed_under_removal;
  if (!options.bound && is_hopeless && deepest() >= shallow_bound) return false;
  while (reach_another_loop(solver(), solver().graph().stops)) {
  }
  graph::Unrolling deeper = unrolling_;
  int most = 0;
  for (const Loop* loop : reached_) {
    const int bound = unrolling_.bound(loop);
    int next = std::min(bound + std::max(1, bound / 2), options.bound.value_or(default_bound));
    if (repeats_kept_ && bound <= *repeats_kept_) next = std::min(next, *repeats_kept_ + 1);
    if (next > bound) most = std::max(most, deeper.bounds[loop] = next);
  }
  if (most == 0) return false;

  solver_.reset();
  if (!shallow_ && most > shallow_bound && !options.bound && !options.timeout) {
    shallow_ = unrolling_;
    deadline_ = context_.deadline.with_budget(deep_budget);
  }
  const graph::Unrolling previous = std::exchange(unrolling_, std::move(deeper));
  try {
    solver();
  } catch (const graph::TooLarge&) {
    unrolling_ = previous;
    return false;
  }
  complete_.reset();
  reached_.clear();
  if (counting_ == Counting::Done) {
    counting_ = Counting::Due;
    repeats_kept_.reset();
  }
  return true;
}

void Deepening::run(const std::function<bool(Solver&)>& ask) {
  try {
    while (!ask(solver()) && !is_complete() && deepen()) {
    }
    if (!shallow_) return;
    if (is_complete()) {
      deadline_ = context_.deadline;
      return;
    }
  } catch (const Interrupted& interrupted) {
    if (!shallow_ || interrupted.cause != Interrupted::Cause::Budget) throw;
  }
  // No "no" can come of this unrolling, so what is left to ask is asked of a cheap one.
  solver_.reset();
  unrolling_ = *std::exchange(shallow_, std::nullopt);
  deadline_ = context_.deadline;
  complete_ = reaches_no_bound_ = false;
  repeats_kept_.reset();
}

}  // namespace fenceline::checks
