// In lockstep, lanes wait for each other at each branch. If they disagree, one arm runs until it comes to
// where the arms meet, and then the other.

#include "grid/run/machine.hpp"

namespace fenceline::grid {

/// Called before each instruction.
bool Machine::keeps_step(const Instruction& next) {
  Thread& thread = *self_;
  const Subgroup::Arm& arm = state_.subgroups[thread.subgroup].arms.back();
  const bool has_rejoined =
      thread.calls.size() < arm.depth || (thread.calls.size() == arm.depth && thread.at == arm.rejoin);
  const bool branches = next.op == Opcode::JumpIf || next.op == Opcode::JumpUnless;
  if (std::exchange(thread.is_in_step, false) ||
      (!has_rejoined && ((!branches && next.op != Opcode::Loop) || arm.lanes.count() == 1)))
    return true;
  if (!has_rejoined) {
    thread.arrival.key = thread.at;
    thread.arrival.state = branches ? 0 : state_at(thread.at);
    if (branches) thread.at = branch(next) ? next.other : thread.at + 1;
  }
  stop(has_rejoined ? Status::Parked : Status::Stepped, subject_.facts.all_registers());
  move_lanes(thread.subgroup);
  return false;
}

void Machine::move_lanes(Index id) {
  Subgroup& subgroup = state_.subgroups[id];
  const auto lanes_of_arm = [&] {
    std::vector<Index> lanes;
    for (const Index thread : subgroup.threads) {
      if (subgroup.arms.back().lanes[state_.threads[thread].lane] && !state_.threads[thread].has_exited())
        lanes.push_back(thread);
    }
    return lanes;
  };
  std::vector<Index> lanes = lanes_of_arm();
  const auto is = [&](Status status) {
    return [this, status](Index thread) { return state_.threads[thread].status == status; };
  };
  const auto stepped = std::ranges::count_if(lanes, is(Status::Stepped));
  if (std::cmp_less(stepped + std::ranges::count_if(lanes, is(Status::Parked)), lanes.size())) return;
  if (stepped > 0) {
    const std::uint64_t at = state_.threads[*std::ranges::find_if(lanes, is(Status::Stepped))].arrival.key;
    std::erase_if(lanes, [&](Index thread) {
      return !is(Status::Stepped)(thread) || state_.threads[thread].arrival.key != at;
    });
    return split_lanes(subgroup, lanes);
  }
  while (subgroup.arms.size() > 1) {
    subgroup.arms.pop_back();
    lanes = lanes_of_arm();
    for (const Index thread : lanes) make_ready(thread);
    if (!lanes.empty()) return;
  }
}

/// They have all taken one branch, or have come to one loop's header.
void Machine::split_lanes(Subgroup& subgroup, const std::vector<Index>& lanes) {
  const Thread& first = state_.threads[lanes.front()];
  const auto at = static_cast<Index>(first.arrival.key);
  if (subject_.gpu.device.code[at].op == Opcode::Loop) {
    for (const Index id : lanes) state_.threads[id].is_in_step = true;
    if (!repeats_round(lanes)) std::ranges::for_each(lanes, [&](Index id) { make_ready(id); });
    return;
  }
  std::array<Lanes, 2> sides;
  for (const Index id : lanes)
    sides.at(state_.threads[id].at == first.at ? 0 : 1).set(state_.threads[id].lane);
  if (sides[1].any()) {
    const Index choice = state_.choices;
    if (choose(1).is_added) std::swap(sides[0], sides[1]);
    for (const Lanes& side : {sides[1], sides[0]})
      subgroup.arms.push_back(
          {side, subject_.facts.rejoin(at), static_cast<Index>(first.calls.size()), choice});
  }
  for (const Index id : lanes) {
    state_.threads[id].status = Status::Parked;
    if (sides[0][state_.threads[id].lane]) make_ready(id);
  }
}

}  // namespace fenceline::grid
