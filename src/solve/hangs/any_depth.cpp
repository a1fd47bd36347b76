// Stop tracking the cells that the uncovered loops write: take their accesses out of the graph, and let each
// read see any value. An execution stays consistent when it loses events, and those loops are now idle. So a
// real hang, at any depth and a livelock too, is a wait in this simpler test. If that has none, the test has
// no hang.
//
// A real thread may repeat many different iterations, and any of them can serve as its wait. Take one that
// writes an untracked cell, if there is one. Then each thread that writes such cells for ever is seen to do
// so. And a cell that is written for ever holds, in the end, only what those threads write.

#include "solve/hangs/any_depth.hpp"

#include <algorithm>

#include "solve/goals/goals.hpp"
#include "solve/hangs/repetition.hpp"

namespace fenceline::solve {
namespace {

using graph::UntrackedAccess;

std::set<Value> written_by_cut_loops(const graph::EventGraph& graph) {
  std::set<Value> cells;
  for (const Stop& stop : graph.stops) {
    if (stop.fate != Fate::Bound) continue;
    const Loop& outermost = *stop.iterations.front().first;
    for (const Event& event : graph.events) {
      if (event.is_write() && event.thread == stop.thread && outermost.contains(event.instruction))
        cells.insert(event.cells.begin(), event.cells.end());
    }
  }
  return cells;
}

/// Whether every loop is idle, every access to `cells` is untracked, and threads wait only in loops.
bool can_be_judged(graph::EventGraph& graph, const std::set<Value>& cells) {
  const auto is_untracked = [&](Value cell) { return cells.contains(cell); };
  const auto touches = [&](const Event& event) { return std::ranges::any_of(event.cells, is_untracked); };
  const auto is_barrier = [&](const graph::Step& step) {
    return std::holds_alternative<Barrier>(graph.instruction(step).operation);
  };
  return graph.any_stopped(Fate::Bound) == graph::never && graph.waiting.sleeps.empty() &&
         std::ranges::none_of(graph.events, touches) && std::ranges::none_of(graph.steps, is_barrier);
}

/// The condition that a repeated read of an untracked cell that is written for ever sees a value that one of
/// the endless writers can write there.
Term sees_endless_writes(Solver& solver) {
  // An old write that coherence does not order may be read for ever.
  if (!solver.bounds().relations().total_coherence) return graph::always;
  graph::EventGraph& graph = solver.graph();
  graph::Terms& terms = graph.terms;
  const Repetition repetition(solver);
  std::vector<Term> is_writer(graph.lowered->threads(), graph::never);
  for (const UntrackedAccess& write : graph.approximation.untracked) {
    Term& writes = is_writer[graph.steps[write.step].thread];
    if (write.written) writes = terms.either(writes, repetition.repeats_step(write.step));
  }
  std::vector<Term> needs;
  for (const UntrackedAccess& read : graph.approximation.untracked) {
    if (!read.read) continue;
    solver.deadline().poll();
    const IntType type = access_of(graph.instruction(graph.steps[read.step]).operation)->type;
    Term is_written = graph::never;
    Term is_supplied = graph::never;
    for (const UntrackedAccess& write : graph.approximation.untracked) {
      if (!write.written || write.cell != read.cell) continue;
      const Term fits = terms.is_constant(*write.written)
                            ? terms.equal(*read.read, terms.apply(Op::Cast, type, *write.written))
                            : graph::always;
      is_written = terms.either(is_written, repetition.repeats_step(write.step));
      is_supplied = terms.either(is_supplied, terms.both(is_writer[graph.steps[write.step].thread], fits));
    }
    needs.push_back(
        terms.implication(terms.both(repetition.repeats_step(read.step), is_written), is_supplied));
  }
  return terms.all(std::move(needs));
}

}  // namespace

bool ends_at_any_depth(const Context& context, Deepening& original, const Promises& promises) {
  graph::Unrolling unrolling = original.unrolling();
  unrolling.extra_fates.erase(Fate::Cycle);
  const std::set<Value> cells = written_by_cut_loops(original.solver().graph());
  if (!context.model.properties.closed_under_removal) return false;
  // An untracked read has too many values for the direct engine.
  if (cells.empty() || context.options.engine == Engine::Direct) return false;
  unrolling.approximation = graph::UntrackedCells{cells};
  Solver solver(context.lowered, unrolling, context.model, context.options, context.deadline,
                context.workspace);
  if (!can_be_judged(solver.graph(), cells)) return false;
  const Term hang = hangs(solver, promises);
  return !solver.find(solver.terms().both(hang, sees_endless_writes(solver))) &&
         !solver.find(overwrites_when_idle(solver));
}

}  // namespace fenceline::solve
