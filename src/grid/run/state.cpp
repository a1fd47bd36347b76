#include "grid/run/state.hpp"

namespace fenceline::grid {

Placement State::placement_of(Index id) const {
  const Thread& thread = threads[id];
  const int own = -1 - static_cast<int>(id);
  // The host, and each routine that runs beside it, is on a device of its own.
  if (thread.group == none) return {own, own, own, own, own};
  Placement placement = groups[thread.group].placement;
  placement.subgroup = thread.is_copy() ? own : static_cast<int>(thread.subgroup);
  return placement;
}

Index State::idle_iteration_at(const Spot& spot) const {
  const std::vector<Index>& events = threads[spot.thread].events;
  const auto since = [&](std::size_t index) {
    return index < events.size() ? log.events[events[index]].idle_since : none;
  };
  return since(spot.index) <= spot.tick ? since(spot.index) : none;
}

Work State::weight() const {
  Work work = 100 * (threads.size() + log.cells.size()) + 10 * (log.events.size() + log.accesses.size()) +
              3 * (memory.trails.size() + memory.marks.size());
  for (const Region& region : memory.regions) work += 100 + region.bytes.size() / 2;
  return work;
}

}  // namespace fenceline::grid
