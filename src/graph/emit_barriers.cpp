// What the emitter does at a barrier, or at a warp or subgroup operation.

#include <algorithm>

#include "graph/emitter.hpp"

namespace fenceline::graph {

Term Emitter::any_lanes(const Path& path) {
  Term mask = never;
  for (const ThreadId other : lowered_.members(thread_, Scope::Subgroup)) {
    if (&lowered_.body(other) != &lowered_.body(thread_)) continue;
    const Term bit = terms_.constant(lowered_.mask_bit(other));
    mask = terms_.apply(Op::BitOr, unsigned_type, mask,
                        terms_.select(other == thread_ ? always : choice(path), bit, never));
  }
  return mask;
}

void Emitter::run(const Barrier& barrier, Path& path) {
  const std::optional<EventId> event = labels().first ? add(*labels().first, path.guard, path) : std::nullopt;
  rendezvous_.arrivals.push_back({.step = graph_.steps.size() - 1,
                                  .thread = thread_,
                                  .guard = path.guard,
                                  .barrier = &barrier,
                                  .id = barrier.id ? value(*barrier.id, path) : never,
                                  .operand = value(barrier.operand, path),
                                  .lane = value(barrier.lane, path),
                                  .event = event,
                                  .iterations = iterations});
  if (barrier.result != Barrier::Result::None) {
    step().result = pending(barrier.type);
    path.set(barrier.target, step().result);
  }
  if (!barrier.waits) return;
  step().success = pending(bool_type);
  stop(path, terms_.negation(step().success), Fate::Blocked, at_);
}

void Rendezvous::start_iteration(const EventGraph& graph, ThreadId thread, const Iterations& loops,
                                 Term guard) {
  if (guard != never && reach_in(*graph.lowered, thread, loops) != Scope::None)
    starts.push_back({thread, loops, guard});
}

Term Rendezvous::idle_together(EventGraph& graph, IterationSpan span, Term guard, Term idle_alone) {
  const bool has_arrived = !arrivals.empty() && arrivals.back().step >= span.first_step;
  if (!has_arrived && reach_in(*graph.lowered, span.thread, span.iterations) == Scope::None)
    return idle_alone;
  span.idle_alone = graph.terms.both(guard, idle_alone);
  if (span.idle_alone == never) return idle_alone;
  span.end_step = graph.steps.size();
  span.idle = graph.add_variable({.kind = Variable::Kind::Pending, .thread = span.thread}, bool_type);
  return spans.emplace_back(std::move(span)).idle;
}

Scope reach_in(const LoweredProgram& lowered, ThreadId thread, const Iterations& loops) {
  if (!lowered.meets_by_place()) return Scope::None;
  const Body& body = lowered.body(thread);
  const Loop& loop = *loops.back().first;
  Scope widest = Scope::None;
  for (std::size_t at = loop.header; at < loop.end; ++at) {
    const auto* barrier = std::get_if<Barrier>(&body.code[at].operation);
    if (barrier != nullptr && barrier->meets_by_place()) widest = std::max(widest, barrier->reach());
  }
  return widest;
}

}  // namespace fenceline::graph
