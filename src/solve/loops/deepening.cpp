// A thread that runs past a loop's bound has first reached it. Under most models the part of the execution up
// to there is consistent too. So if no consistent execution stops at a bound, none runs longer, and the
// unrolling has them all. Where that argument fails, as with load buffering, `is_complete` tries another or
// gives up.

#include "solve/loops/deepening.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solve/loops/idle.hpp"
#include "solve/loops/repeats.hpp"

namespace fenceline::solve {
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
    unrolling_.depths.hard_bound = context_.options.bound;
    solver_ = std::make_unique<Solver>(context_.lowered, unrolling_, context_.model, context_.options,
                                       deadline_, context_.workspace);
    if (first_events_ == 0) first_events_ = solver_->graph().events.size();
  }
  return *solver_;
}

int Deepening::deepest() const {
  int most = 1;
  for (const auto& [loop, bound] : unrolling_.depths.bounds) most = std::max(most, bound);
  return most;
}

Term Deepening::is_cut_short(Solver& solver, const Stop& stop) const {
  graph::Terms& terms = solver.terms();
  const Term only_repeats =
      repeats_kept_ ? repeats_more_than(solver.graph(), stop, *repeats_kept_) : graph::never;
  const Term is_enough = terms.either(only_repeats, context_.has_gone_far_enough(solver.graph(), stop));
  return terms.both(stop.when, terms.negation(is_enough));
}

Term Deepening::cuts_another_loop(Solver& solver, const std::vector<Stop>& stops) const {
  std::vector<Term> ways;
  for (const Stop& stop : stops) {
    if (stop.fate == Fate::Bound && !loops_to_deepen_.contains(stop.iterations.back().first))
      ways.push_back(is_cut_short(solver, stop));
  }
  return solver.terms().any(std::move(ways));
}

void Deepening::note_cut_loops(Solver& solver, const std::vector<Stop>& stops, Solution solution) {
  const std::set<const Loop*> known = loops_to_deepen_;
  for (const Stop& stop : stops) {
    if (stop.fate != Fate::Bound || !solution.is_true(stop.when)) continue;
    const auto& [loop, iterations] = stop.iterations.back();
    const Term is_short = is_cut_short(solver, stop);
    solution.evaluate_also(solver.graph(), {&is_short, 1});
    if (known.contains(loop) || !solution.is_true(is_short)) continue;
    loops_to_deepen_.insert(loop);
    why_incomplete_ = fmt::format(
        "the loop on line {} can run more than {} time{}, and unrolling stopped there (see --bound)",
        context_.program().source->line(context_.lowered.instruction(stop.thread, loop->header).origin.span),
        iterations, iterations == 1 ? "" : "s");
  }
}

// Repeats are worth counting only once they have been seen to lead to a bound.
bool Deepening::count_repeats(const Solution& solution) {
  if (counting_ != Counting::Due) return false;
  const graph::EventGraph& graph = solver().graph();
  const auto is_cut = [&](const graph::Repeat& repeat) {
    return solution.is_true(repeat.when) && repeat.iterations.back().second > 0 &&
           solution.stop_of(graph, repeat.thread).fate == Fate::Bound;
  };
  if (std::ranges::none_of(graph.waiting.repeats, is_cut)) return false;
  // Counting gets a solver of its own, since a solver that runs out of its budget is of no further use.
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

bool Deepening::reach_another_loop() {
  const std::vector<Stop>& stops = solver().graph().stops;
  std::optional<Solution> solution = context_.find(solver(), cuts_another_loop(solver(), stops));
  if (!solution) return false;
  if (count_repeats(*solution)) return reach_another_loop();
  note_cut_loops(solver(), stops, std::move(*solution));
  return true;
}

// With load buffering, what makes a loop run long may come from a write that follows the loop. A thread that
// stops at the bound never makes that write.
bool Deepening::reach_by_skipping_ahead() {
  if (role_ != Role::Original || context_.is_about_first_accesses() ||
      !solver().graph().has_stop(Fate::Bound) || context_.model.properties.no_dependency_cycle)
    return false;
  graph::Unrolling skipping = unrolling_;
  skipping.dependencies = graph::Dependencies::Tracked;
  std::set<Value>& readable = skipping.approximation.emplace<graph::SkipAhead>().readable;
  // The graph has no events for the writes of the skipped iterations. Those writes really depend on whatever
  // keeps the loop going. So they can themselves keep it going only in a model with no rule against thin air,
  // and only then must reads be able to see them.
  if (!context_.model.properties.no_thin_air)
    readable = graph::unroll(context_.lowered, skipping, deadline_).approximation.written_when_skipped;
  // `may_have_dependency_cycle` relies on the tightened bounds. They are always used here, so that the
  // verdict does not depend on `options.optimise`.
  Options options = context_.options;
  options.optimise = true;
  const bool is_limited = !readable.empty() && !options.timeout && !options.bound;
  const Deadline deadline = is_limited ? context_.deadline.with_budget(deep_budget) : deadline_;
  try {
    Solver ahead(context_.lowered, skipping, context_.model, options, deadline, context_.workspace);
    if (!ahead.may_have_dependency_cycle()) return false;
    const std::vector<Stop>& skips = ahead.graph().approximation.skips;
    // No thread needs to skip ahead where it would not be cut short.
    std::vector<Term> needs;
    for (const Stop& skip : skips)
      needs.push_back(ahead.terms().implication(skip.when, is_cut_short(ahead, skip)));
    needs.push_back(cuts_another_loop(ahead, skips));
    std::optional<Solution> solution = context_.find(ahead, ahead.terms().all(std::move(needs)));
    if (!solution) return false;
    note_cut_loops(ahead, skips, std::move(*solution));
  } catch (const Interrupted& interrupted) {
    if (!is_limited || interrupted.cause != Interrupted::Cause::Budget) throw;
    // No loop was added to `loops_to_deepen_`, so this is the last depth.
    why_incomplete_ =
        "the model has no rule against thin air, and whether a loop's own writes can keep it going was not "
        "decided (see --timeout)";
    return true;
  }
  why_incomplete_ = "if a thread reads a write that comes later in the loop's thread, " + why_incomplete_;
  return true;
}

bool Deepening::is_complete() {
  const bool is_open = reach_ == Reach::Unchecked || reach_ == Reach::NoBoundDirectly;
  if (is_open && !context_.model.properties.closed_under_removal && solver().graph().has_stop(Fate::Bound)) {
    // A cut execution may break an axiom that the whole one keeps, so every loop that is cut goes deeper.
    for (const Stop& stop : solver().graph().stops) {
      if (stop.fate == Fate::Bound) loops_to_deepen_.insert(stop.iterations.back().first);
    }
    why_incomplete_ =
        "the model has an axiom that asks for events to exist, so a loop with no fixed end cannot be covered";
    reach_ = Reach::Bound;
    counting_ = Counting::Never;
  }
  if (is_open && !context_.model.properties.closed_under_removal &&
      may_need_idle_iterations(solver(), context_.model.axioms)) {
    loops_to_deepen_.merge(idle_loops(solver().graph()));
    why_incomplete_ =
        "the model subtracts a relation that a waiting loop can add to, so it may matter how often the loop "
        "goes round";
    reach_ = Reach::BoundIfIdleIterationsCount;
    counting_ = Counting::Never;
  }
  if (reach_ == Reach::Unchecked) reach_ = reach_another_loop() ? Reach::Bound : Reach::NoBoundDirectly;
  if (reach_ == Reach::NoBoundDirectly)
    reach_ = reach_by_skipping_ahead() ? Reach::BoundIfThreadsSkipAhead : Reach::NoBound;
  return reach_ == Reach::NoBound;
}

bool Deepening::is_cut() {
  if (reach_ == Reach::NoBound) return false;
  if (context_.find(solver(), solver().graph().any_stopped(Fate::Bound))) return true;
  if (reach_ == Reach::Unchecked) reach_ = Reach::NoBoundDirectly;
  return false;
}

bool Deepening::deepen() {
  const Options& options = context_.options;
  if (reach_ == Reach::BoundPastTheBudget) return false;
  if (!options.bound && solver().graph().events.size() > std::max(default_events, 4 * first_events_))
    return false;
  const bool is_hopeless =
      reach_ == Reach::BoundIfThreadsSkipAhead || !context_.model.properties.closed_under_removal;
  if (!options.bound && is_hopeless && deepest() >= shallow_bound) return false;
  while (reach_another_loop()) {
  }
  graph::Unrolling deeper = unrolling_;
  if (reach_ == Reach::BoundIfIdleIterationsCount) {
    deeper.depths.go_on_after_idle.merge(idle_loops(solver().graph()));
    deeper.depths.idle_iterations = deepest();
  }
  int most = 0;
  for (const Loop* loop : loops_to_deepen_) {
    const int bound = unrolling_.depths.bound(loop);
    int next = std::min(bound + std::max(1, bound / 2), options.bound.value_or(default_bound));
    if (repeats_kept_ && bound <= *repeats_kept_) next = std::min(next, *repeats_kept_ + 1);
    if (next > bound) most = std::max(most, deeper.depths.bounds[loop] = next);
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
  reach_ = Reach::Unchecked;
  loops_to_deepen_.clear();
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
  // The deep unrolling is incomplete, so it can prove no "no". Later questions go to the last shallow one,
  // which is cheaper.
  solver_.reset();
  unrolling_ = *std::exchange(shallow_, std::nullopt);
  deadline_ = context_.deadline;
  reach_ = Reach::BoundPastTheBudget;
  repeats_kept_.reset();
}

}  // namespace fenceline::solve
