// An operation of the lanes that happen to be active. It opens once no other lane can still come to it.

#include "grid/run/machine.hpp"

namespace fenceline::grid {

/// Of a lane that is behind the other.
bool Machine::may_come_to(const Thread& lane, const Thread& other) const {
  const Facts& facts = subject_.facts;
  const auto is_in_earlier_iteration = [&](const Thread::Visit& own) {
    const auto its = std::ranges::find(other.visits, own.header, &Thread::Visit::header);
    return its != other.visits.end() && own.iterations < its->iterations &&
           facts.is_in_loop(lane.at, own.header) && facts.is_in_loop(other.at, own.header);
  };
  return lane.path != other.path || facts.leads_to(lane.at, other.at) ||
         std::ranges::any_of(lane.visits, is_in_earlier_iteration);
}

bool Machine::open_lanes(bool is_last_resort) {
  for (auto entry = state_.gathering_lanes.begin(); entry != state_.gathering_lanes.end();) {
    Subgroup& subgroup = state_.subgroups[*entry];
    const auto position = [&](const Gathering& one) {
      return position_of(state_.threads[one.arrivals.front().thread]);
    };
    auto first = subgroup.gatherings.end();
    for (auto one = subgroup.gatherings.begin(); one != subgroup.gatherings.end(); ++one) {
      if (one->members == Members::ActiveLanes &&
          (first == subgroup.gatherings.end() || position(*one) < position(*first)))
        first = one;
    }
    if (first == subgroup.gatherings.end()) {
      entry = state_.gathering_lanes.erase(entry);
      continue;
    }
    const Thread& there = state_.threads[first->arrivals.front().thread];
    const bool is_awaited = std::ranges::any_of(subgroup.threads, [&](Index id) {
      const Thread& lane = state_.threads[id];
      // `__activemask()` waits for no lane, so there one that waits itself is passed over in the end.
      const bool is_passed_over =
          subject_.lanes_may_split && lane.status >= (is_last_resort ? Status::Idle : Status::Meeting);
      const bool is_apart = lane.has_exited() || lane.status == Status::Parked || lane.status == Status::Quit;
      return !is_passed_over && !is_apart && position_of(lane) < position(*first) && may_come_to(lane, there);
    });
    if (!is_awaited) {
      Gathering gathering = std::move(*first);
      subgroup.gatherings.erase(first);
      add_absent_causes(gathering, there);
      open_some_lanes(subgroup, std::move(gathering));
      return true;
    }
    ++entry;
  }
  return false;
}

/// Nothing promises that lanes which have gone different ways run together, or in CUDA that any do.
void Machine::open_some_lanes(Subgroup& subgroup, Gathering gathering) {
  constexpr std::size_t most_to_split = 4;
  const std::size_t count = gathering.arrivals.size();
  if (count == 1 || subject_.gpu.reconverges || plan_.is_in_lockstep) return open(std::move(gathering));
  if (subject_.lanes_may_split && count <= most_to_split) {
    const Index left_out = choose(std::size_t{1} << (count - 1)).option << 1U;
    Gathering rest = gathering;
    rest.arrivals.clear();
    for (std::size_t index = count; index-- > 0;) {
      if ((left_out >> index & 1U) == 0) continue;
      rest.arrivals.push_back(gathering.arrivals[index]);
      gathering.arrivals.erase(gathering.arrivals.begin() + static_cast<std::ptrdiff_t>(index));
    }
    if (!rest.arrivals.empty()) subgroup.gatherings.push_back(std::move(rest));
    return open(std::move(gathering));
  }
  state_.gaps.insert(subject_.lanes_may_split
                         ? "the lanes of __activemask() were tried all together and each alone, but not in "
                           "other groups: for a proof, give the mask"
                         : "where only some lanes reach a subgroup operation, they were tried all together "
                           "and each alone, but not in other groups: for a proof, let all lanes reach it");
  if (!state_.are_lanes_alone) state_.are_lanes_alone = choose(2).option == 1;
  if (!*state_.are_lanes_alone) return open(std::move(gathering));
  for (const Gathering::Member& member : gathering.arrivals)
    open({.members = gathering.members, .arrivals = {member}, .causes = gathering.causes});
}

}  // namespace fenceline::grid
