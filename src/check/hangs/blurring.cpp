// Blur the cells that uncovered loops write: take their accesses out of the graph, and let each read see any
// value. An execution stays consistent when it loses events, and these loops are now idle. So a real hang, at
// any depth and a livelock too, is a wait in the blurred test, and if that has none, the test has no hang.
//
// Of the iterations that a real thread repeats, the wait may be any. Take one that writes a blurred cell, if
// there is one. Then every thread that writes such cells for ever is seen to, and in the end a cell that is
// written for ever holds only what those threads write.

#include "check/hangs/blurring.hpp"

#include <algorithm>

#include "check/goals.hpp"
#include "check/hangs/repetition.hpp"

namespace fenceline::checks {
namespace {

using graph::BlurredAccess;

std::set<Value> written_by_cut_loops(const graph::EventGraph& graph) {
  std::set<Value> cells;
  for (const Stop& stop : graph.stops) {
    if (stop.kind != Stop::Kind::Bound) continue;
    const Loop& outermost = *stop.iterations.front().first;
    for (const Event& event : graph.events) {
      if (event.is_write() && event.thread == stop.thread && outermost.contains(event.instruction))
        cells.insert(event.cells.begin(), event.cells.end());
    }
  }
  return cells;
}

/// Whether every loop is idle, every access to `cells` is blurred, and threads wait only in loops.
bool can_be_judged(graph::EventGraph& graph, const std::set<Value>& cells) {
  const auto is_blurred = [&](Value cell) { return cells.contains(cell); };
  const auto touches = [&](const Event& event) { return std::ranges::any_of(event.cells, is_blurred); };
  const auto is_barrier = [&](const graph::Step& step) {
    return std::holds_alternative<Barrier>(graph.instruction(step).operation);
  };
  return graph.any_stopped(Stop::Kind::Bound) == graph::never && graph.sleeps.empty() &&
         std::ranges::none_of(graph.events, touches) && std::ranges::none_of(graph.steps, is_barrier);
}

Term sees_endless_writes(Solver& solver) {
  // An old write that coherence does not order may be read for ever.
  if (!solver.bounds().relations().total_coherence) return graph::always;
  graph::EventGraph& graph = solver.graph();
  graph::Terms& terms = graph.terms;
  const Repetition repetition(solver);
  std::vector<Term> is_writer(graph.lowered->threads(), graph::never);
  for (const BlurredAccess& write : graph.blurred) {
    Term& writes = is_writer[graph.steps[write.step].thread];
    if (write.written) writes = terms.either(writes, repetition.repeats_step(write.step));
  }
  std::vector<Term> needs;
  for (const BlurredAccess& read : graph.blurred) {
    if (!read.read) continue;
    solver.deadline().poll();
    const IntType type = access_of(graph.instruction(graph.steps[read.step]).operation)->type;
    Term is_written = graph::never;
    Term is_supplied = graph::never;
    for (const BlurredAccess& write : graph.blurred) {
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

bool ends_at_any_depth(const Context& context, Deepening& basis, const Promises& promises) {
  graph::Unrolling unrolling = basis.unrolling();
  unrolling.cycles = false;
  unrolling.blurred = written_by_cut_loops(basis.solver().graph());
  // A blurred read has too many values for the direct engine.
  if (unrolling.blurred.empty() || context.options.engine == Engine::Direct) return false;
  Solver solver(context.lowered, unrolling, context.model, context.options, context.deadline,
                context.workspace);
  if (!can_be_judged(solver.graph(), unrolling.blurred)) return false;
  const Term hang = hangs(solver, promises);
  return !solver.find(solver.terms().both(hang, sees_endless_writes(solver))) &&
         !solver.find(overwrites_when_idle(solver));
}

}  // namespace fenceline::checks
