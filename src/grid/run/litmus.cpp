// The threads and the memory of a litmus test.

#include "grid/run/machine.hpp"

namespace fenceline::grid {

void Machine::start_litmus_test() {
  const LoweredProgram& lowered = subject_.task.lowered;
  const TestLayout& layout = lowered.layout();
  state_.memory.is_of_litmus_test = true;
  for (const Object& object : layout.objects) {
    Region& region =
        state_.memory.add({.reach = by_device,
                           .start = static_cast<Address>(address_of(state_.memory.regions.size())),
                           .size = static_cast<std::uint64_t>(object.size)});
    for (const fenceline::Cell& cell : object.cells)
      region.write(cell.offset, cell.type.bytes(), {static_cast<std::uint64_t>(cell.initial)});
  }
  add_task({.launch = machine::Launch()});
  state_.tasks[0].started_parts = state_.tasks[0].parts;
  std::map<int, Index> groups;
  std::map<int, Index> subgroups;
  for (const TestLayout::Thread& thread : layout.threads) {
    groups[thread.placement.workgroup] = 0;
    subgroups[*thread.placement.subgroup] = 0;
  }
  // Each workgroup is scheduled by itself, whatever its cluster.
  for (auto& [number, index] : groups) {
    index = state_.groups.size();
    state_.groups.push_back({.task = 0, .cluster = index});
    state_.clusters.push_back({.groups = {index}});
  }
  for (auto& [number, index] : subgroups) {
    index = state_.subgroups.size();
    state_.subgroups.push_back({.arms = {{}}});
  }
  for (const machine::GpuProgram::Litmus::Start& start : subject_.gpu.litmus->threads) {
    const ThreadId id(state_.threads.size());
    const Placement& placement = layout.threads[id].placement;
    const Index lane = lowered.lane(id);
    std::vector<Word> arguments;
    for (const Value value : start.arguments) arguments.push_back({static_cast<std::uint64_t>(value)});
    Group& group = state_.groups[groups[placement.workgroup]];
    Subgroup& subgroup = state_.subgroups[subgroups[*placement.subgroup]];
    add_thread({.status = Status::Awaiting,
                .task = 0,
                .group = groups[placement.workgroup],
                .subgroup = subgroups[*placement.subgroup],
                .number = group.living++,
                .lane = lane},
               start.routine, arguments);
    group.placement = placement;
    group.threads.push_back(id);
    ++state_.clusters[group.cluster].living;
    subgroup.threads.push_back(id);
    subgroup.arms.front().lanes.set(lane);
    ++subgroup.living;
  }
  for (const Group& group : state_.groups) {
    const bool is_halted = halts_cluster(0, group.cluster);
    for (const Index thread : is_halted ? group.threads : std::vector<Index>())
      state_.threads[thread].status = Status::Halted;
    if (!is_halted) halt_subgroups(group);
  }
  for (Index id = 0; id < state_.threads.size(); ++id) start_if_due(id);
}

void Machine::start_successors() {
  for (const auto& [first, second] : subject_.task.lowered.layout().system_synchronized) {
    if (first != id_) continue;
    state_.threads[second].causes.add(self_->causes);
    start_if_due(second);
  }
}

void Machine::start_if_due(Index thread) {
  const bool is_due = std::ranges::all_of(
      subject_.task.lowered.layout().system_synchronized,
      [&](const auto& pair) { return pair.second != thread || state_.threads[pair.first].has_exited(); });
  if (is_due && state_.threads[thread].status == Status::Awaiting) make_ready(thread);
}

bool Machine::check_litmus_access(Address address, std::size_t size) {
  const TestLayout& layout = subject_.task.lowered.layout();
  const fenceline::Cell* const cell = layout.cell_at(static_cast<Value>(address));
  if (cell == nullptr || std::cmp_not_equal(cell->type.bytes(), size)) {
    state_.gaps.insert("a thread was not followed past an access that is out of bounds");
    return fail(address == 0 ? FailureKind::NullPointer : FailureKind::OutOfBounds, "accesses no cell");
  }
  const int own = layout.threads[id_].placement.workgroup;
  if (layout.objects[object_of(static_cast<Value>(address))].workgroup.value_or(own) != own)
    report(FailureKind::Undefined, "uses the shared memory of another block");
  return true;
}

}  // namespace fenceline::grid
