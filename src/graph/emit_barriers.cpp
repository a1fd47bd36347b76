// What the emitter does at a barrier, or at a warp or subgroup operation.

#include "graph/emitter.hpp"

namespace fenceline::graph {

Term Emitter::any_lanes(const Path& path) {
  Term mask = never;
  for (const ThreadId other : subject_.members(thread_, Scope::Subgroup)) {
    const Term bit = terms_.constant(Value{1} << (subject_.lane(other) % 64));
    mask = terms_.apply(Op::BitOr, long_type, mask,
                        terms_.select(other == thread_ ? always : choice(path), bit, never));
  }
  return mask;
}

void Emitter::run(const Barrier& barrier, Path& path) {
  const std::optional<EventId> event = labels().first ? add(*labels().first, path.guard, path) : std::nullopt;
  Iterations instance = iterations;
  std::erase_if(instance, [](const auto& level) { return level.first->may_be_several; });
  const bool chooses = barrier.members == Barrier::Members::AnyLanes;
  const Term id = chooses ? any_lanes(path) : barrier.id ? value(*barrier.id, path) : never;
  rendezvous_.arrivals.push_back({graph_.steps.size() - 1, &barrier, id, value(barrier.operand, path),
                                  value(barrier.lane, path), event, std::move(instance)});
  if (barrier.result != Barrier::Result::None) {
    step().result = pending(long_type);
    path.set(barrier.target, step().result);
  }
  if (!barrier.waits) return;
  step().success = pending(bool_type);
  stop(path, terms_.negation(step().success), Stop::Kind::Blocked, at_);
}

}  // namespace fenceline::graph
