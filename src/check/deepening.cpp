#include "check/deepening.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fenceline::checks {
namespace {

// How far deepening goes unless the user gives a bound. Some loops are never covered, and the cost of a depth
// cannot be told in advance; so, unless the user gives a timeout, the deep ones also share an allowance of
// time.
constexpr int default_bound = 128;
constexpr std::size_t default_events = 600;
constexpr int shallow_bound = 4;
constexpr std::chrono::seconds allowance{10};

/// Whether an axiom says, in so many words, that reads-from has no cycle with program order or with
/// dependencies.
bool forbids_dependency_cycles(const cat::Model& model) {
  return std::ranges::any_of(model.axioms, [&](const cat::Check& axiom) {
    const std::optional<cat::NodeId> acyclic = model.acyclic_relation(axiom);
    std::set<std::size_t> parts;
    for (std::vector<cat::NodeId> open(acyclic ? 1 : 0, acyclic.value_or(cat::NodeId())); !open.empty();) {
      const cat::Node& node = model.nodes[open.back()];
      const bool is_new = parts.insert(open.back()).second;
      open.pop_back();
      if (is_new && node.kind == cat::Node::Kind::Union) open.insert(open.end(), {node.left, node.right});
    }
    const auto has = [&](Base base) { return parts.contains(model.node_of(base)); };
    return has(Base::ReadsFrom) &&
           (has(Base::ProgramOrder) || (has(Base::Address) && has(Base::Data) && has(Base::Control)));
  });
}

/// Whether dependencies and reads-from can form a cycle. A model in which no read sees its own thread's later
/// write is taken to keep each location coherent, so there the cycle must lead from one location to another.
bool may_have_dependency_cycle(Solver& solver) {
  solver.tighten();
  const graph::Relations& relations = solver.bounds().relations();
  const BitMatrix& reads_from = relations.may(Base::ReadsFrom);
  const BitMatrix dependencies =
      relations.may(Base::Address) | relations.may(Base::Data) | relations.may(Base::Control);
  const BitMatrix on_cycles = dependencies & (dependencies | reads_from).closure().inverse();
  const bool is_coherent = !(on_cycles & relations.must(Base::SameLocation)).intersects(reads_from.inverse());
  return is_coherent ? !on_cycles.within(relations.must(Base::SameLocation)) : !on_cycles.empty();
}

}  // namespace

Solver& Deepening::solver() {
  if (!solver_) {
    unrolling_.hard_bound = context_.options.bound;
    solver_ = std::make_unique<Solver>(context_.subject, unrolling_, context_.model, context_.options,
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

bool Deepening::reach_another_loop(Solver& solver, const std::vector<Stop>& stops) {
  const auto is_new_bound = [&](const Stop& stop) {
    return stop.kind == Stop::Kind::Bound && !reached_.contains(stop.iterations.back().first);
  };
  std::vector<Term> ways;
  for (const Stop& stop : stops) {
    if (is_new_bound(stop)) ways.push_back(stop.when);
  }
  const auto execution = context_.find(solver, solver.terms().any(std::move(ways)));
  if (!execution) return false;
  for (const Stop& stop : stops) {
    if (!is_new_bound(stop) || !execution->is_true(stop.when)) continue;
    const auto& [loop, iterations] = stop.iterations.back();
    reached_.insert(loop);
    why_incomplete_ = fmt::format(
        "the loop on line {} can run more than {} time{}, and unrolling stopped there (see --bound)",
        context_.program.source->line(context_.subject.instruction(stop.thread, loop->header).origin.span),
        iterations, iterations == 1 ? "" : "s");
  }
  return true;
}

// With load buffering, what makes a loop run long may come from a write that follows the loop. A thread that
// stops at the bound never makes that write.
bool Deepening::reach_by_leaping() {
  if (!leaps_ || solver().graph().any_stopped(Stop::Kind::Bound) == graph::never ||
      forbids_dependency_cycles(context_.model))
    return false;
  graph::Unrolling leaping = unrolling_;
  leaping.leaps = leaping.dependencies = true;
  // A leap leaves out the writes of the iterations that it skips. They really depend on what keeps the loop
  // going, so they can be the cause of that only in a model with no rule against thin air.
  if (!context_.model.uses(Base::RealDependency))
    leaping.skipped = graph::unroll(context_.subject, leaping, deadline_).changed_in_leaps;
  // Cycles are ruled out by the static bounds, and a verdict must not depend on whether the search uses them.
  Options options = context_.options;
  options.optimise = true;
  Solver ahead(context_.subject, leaping, context_.model, options, deadline_, context_.workspace);
  if (!may_have_dependency_cycle(ahead) || !reach_another_loop(ahead, ahead.graph().leaps)) return false;
  why_incomplete_ = "if a thread reads a write that comes later in the loop's thread, " + why_incomplete_;
  return true;
}

bool Deepening::is_complete() {
  if (!complete_) {
    reaches_no_bound_ = !reach_another_loop(solver(), solver().graph().stops);
    complete_ = reaches_no_bound_ && !reach_by_leaping();
  }
  return *complete_;
}

bool Deepening::deepen() {
  const Options& options = context_.options;
  if (!options.bound && solver().graph().events.size() > std::max(default_events, 4 * first_events_))
    return false;
  if (!options.bound && reaches_no_bound_ && deepest() >= shallow_bound) return false;
  while (reach_another_loop(solver(), solver().graph().stops)) {
  }
  graph::Unrolling deeper = unrolling_;
  int most = 0;
  for (const graph::Loop* loop : reached_) {
    const int bound = unrolling_.bound(loop);
    const int next = std::min(bound + std::max(1, bound / 2), options.bound.value_or(default_bound));
    if (next > bound) most = std::max(most, deeper.bounds[loop] = next);
  }
  if (most == 0) return false;

  solver_.reset();
  if (!shallow_ && most > shallow_bound && !options.bound && !options.timeout) {
    shallow_ = unrolling_;
    deadline_ = Deadline(allowance, options.cancel);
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
  } catch (const Interrupted&) {
    if (!shallow_ || context_.deadline.passed()) throw;
  }
  // No "no" can come of this unrolling, so what is left to ask is asked of a cheap one.
  solver_.reset();
  unrolling_ = *std::exchange(shallow_, std::nullopt);
  deadline_ = context_.deadline;
  complete_ = reaches_no_bound_ = false;
}

}  // namespace fenceline::checks
