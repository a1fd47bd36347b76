#include "graph/branches.hpp"

#include <algorithm>

namespace fenceline::graph {
namespace {

bool can_get_stuck_at(const Body& body, const Flow& flow, std::size_t at) {
  const Operation& operation = body.code[at].operation;
  const Loop* const loop = flow.loop_at(at);
  return (loop != nullptr && !loop->bypass) || std::holds_alternative<Barrier>(operation) ||
         std::holds_alternative<Wait>(operation);
}

}  // namespace

// Lanes need to park only around a branch that may diverge and that has a loop, a barrier or a wait in an
// arm.
ParkingPlaces parking_places_of(const LoweredProgram& lowered, ThreadId thread) {
  const Body& body = lowered.body(thread);
  const Flow& flow = lowered.flow(thread);
  const std::vector<Thread>& threads = lowered.program().threads;
  const std::vector<ThreadId> lanes = lowered.members(thread, Scope::Subgroup);
  ParkingPlaces places{.at_both_ends = std::ranges::any_of(
                           lanes, [&](ThreadId lane) { return threads[lane].body != threads[thread].body; })};
  for (std::size_t at = 0; at < flow.rejoin.size() && lanes.size() > 1; ++at) {
    if (at == body.code.size() || successors(body, at).size() < 2 || !lowered.may_diverge(thread, at))
      continue;
    const std::vector<bool> inside = region(body, at, flow.rejoin[at]);
    for (std::size_t other = 0; other < body.code.size(); ++other) {
      if (!inside[other] || !can_get_stuck_at(body, flow, other)) continue;
      places.branches.insert(at);
      places.joins.insert(flow.rejoin[at]);
    }
  }
  return places;
}

ControlDependencies::ControlDependencies(const LoweredProgram& lowered, ThreadId thread)
    : flow_(lowered.flow(thread)) {
  if (!lowered.program().traits.control_ends_at_join) return;
  const Body& body = lowered.body(thread);
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    if (successors(body, at).size() > 1) slot_of_join_.emplace(flow_.rejoin[at], body.registers + slots());
  }
}

void ControlDependencies::begin(Path& path, const Sources& deciders, std::size_t at, Terms& terms) const {
  if (deciders.empty()) return;
  path.control = unite(path.control, deciders, terms);
  if (slot_of_join_.empty()) return;
  Sources& until_join = path.sources[slot_of_join_.at(flow_.rejoin[at])];
  until_join = unite(until_join, deciders, terms);
}

void ControlDependencies::end(Path& path, std::size_t at, Terms& terms) const {
  const auto join = slot_of_join_.find(at);
  if (join == slot_of_join_.end() || path.sources.empty()) return;
  path.sources[join->second].clear();
  path.control.clear();
  for (const auto& [place, slot] : slot_of_join_)
    path.control = unite(path.control, path.sources[slot], terms);
}

}  // namespace fenceline::graph
