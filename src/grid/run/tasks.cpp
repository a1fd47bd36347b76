// How threads start and end. The clusters of a launch start one by one, each when nothing else is ready.

#include <fmt/format.h>

#include "grid/run/machine.hpp"
#include "support/limits.hpp"

namespace fenceline::grid {

using machine::Triple;
using machine::volume_of;

namespace {

const machine::Variable grid_workspace{.name = "the grid's barrier", .size = 64};

Triple coordinates_of(std::uint64_t number, const Triple& sides) {
  return {static_cast<std::uint32_t>(number % sides[0]),
          static_cast<std::uint32_t>(number / sides[0] % sides[1]),
          static_cast<std::uint32_t>(number / sides[0] / sides[1])};
}

}  // namespace

void Machine::start() {
  add_globals(false);
  if (!subject_.gpu.host) {
    add_task({.launch = subject_.gpu.launch});
    return;
  }
  add_globals(true);
  make_ready(add_thread({.is_on_host = true}, subject_.gpu.host->main_routine, {}));
}

void Machine::add_globals(bool is_on_host) {
  for (const machine::Variable& variable : subject_.image(is_on_host).globals) {
    // The host can write the constants of a kernel.
    const bool is_constant = variable.is_constant && (is_on_host || !subject_.gpu.host);
    state_.memory.add({.kind = variable.is_missing ? Region::Kind::Missing
                               : is_constant       ? Region::Kind::Constant
                                                   : Region::Kind::Global,
                       .reach = is_on_host ? by_host : by_device,
                       .is_open = variable.is_open,
                       .is_from_host = is_on_host,
                       .start = variable.address,
                       .size = variable.size,
                       .bytes = {variable.bytes.begin(), variable.bytes.end()},
                       .unset = std::vector<std::uint8_t>(variable.bytes.size()),
                       .variable = &variable});
  }
}

Index Machine::add_thread(Thread thread, std::size_t routine, std::span<const Word> arguments) {
  const machine::Routine& code = subject_.image(thread.is_on_host).routines[routine];
  thread.at = code.first;
  thread.kept = code.parameters;
  thread.saved.assign(arguments.begin(), arguments.end());
  thread.saved.resize(code.parameters.size());
  if (thread.task != none) ++state_.tasks[thread.task].living;
  state_.threads.push_back(std::move(thread));
  return state_.threads.size() - 1;
}

Index Machine::add_task(Task task) {
  const auto id = static_cast<Index>(state_.tasks.size());
  task.parts = task.launch    ? volume_of(task.launch->groups) / volume_of(task.launch->cluster)
               : task.routine ? 1
                              : 0;
  std::erase(task.after, none);
  for (const Index earlier : task.after) {
    if (state_.tasks[earlier].awaited_at != none) continue;
    task.before.add(state_.tasks[earlier].before);
    task.before.add(earlier);
  }
  if (task.launch && task.launch->is_cooperative)
    task.workspace =
        state_.memory
            .allocate(
                {.kind = Region::Kind::Global, .reach = by_device, .size = 64, .variable = &grid_workspace})
            ->start;
  if (subject_.gpu.host) {
    add_event(Event::Kind::Handover, subject_.handover, id);
    task.started_at = self_->events.size();
    task.causes = self_->causes;
    ++self_->stores;
    self_->written += mix(1, id);
  }
  state_.tasks.push_back(std::move(task));
  state_.open_tasks.push_back(id);
  ++state_.unawaited_tasks;
  return id;
}

bool Machine::start_part() {
  for (const Index id : state_.open_tasks) {
    Task& task = state_.tasks[id];
    if ((task.started_parts == task.parts && task.parts > 0) ||
        !std::ranges::all_of(task.after, [&](Index earlier) { return state_.tasks[earlier].is_done; }))
      continue;
    if (task.started_parts == 0) {
      for (const Index earlier : task.after) task.causes.add(state_.tasks[earlier].final_causes);
      task.final_causes = task.causes;
    }
    if (task.parts == 0) {
      finish_task(id);
    } else if (task.routine) {
      ++task.started_parts;
      make_ready(add_thread({.is_on_host = true, .task = id, .causes = task.causes}, *task.routine,
                            {&task.argument, 1}));
    } else if (state_.threads.size() + static_cast<double>(task.parts - task.started_parts) *
                                           static_cast<double>(volume_of(task.launch->cluster) *
                                                               volume_of(task.launch->threads)) >
               limits::gpu_threads) {
      throw subject_.task.lowered.program().source->error(
          {}, fmt::format("the launches have more than the limit of {} threads: check a smaller one",
                          limits::gpu_threads));
    } else {
      start_cluster(id, task.started_parts++);
    }
    return true;
  }
  return false;
}

void Machine::start_cluster(Index task, std::uint64_t number) {
  const machine::Launch& launch = *state_.tasks[task].launch;
  const Triple& sides = launch.cluster;
  const Triple corner = coordinates_of(
      number, {launch.groups[0] / sides[0], launch.groups[1] / sides[1], launch.groups[2] / sides[2]});
  state_.clusters.emplace_back();
  const bool is_halted = halts_cluster(task, state_.clusters.size() - 1);
  for (std::uint64_t rank = 0; rank < volume_of(sides); ++rank) {
    Triple id = coordinates_of(rank, sides);
    for (std::size_t axis = 0; axis < id.size(); ++axis) id.at(axis) += corner.at(axis) * sides.at(axis);
    start_group(task, id);
    const Group& group = state_.groups.back();
    for (const Index thread : group.threads)
      state_.threads[thread].status = is_halted ? Status::Halted : Status::Ready;
    if (!is_halted) halt_subgroups(group);
    std::ranges::copy_if(group.threads, std::back_inserter(state_.ready),
                         [&](Index thread) { return state_.threads[thread].status == Status::Ready; });
  }
}

void Machine::start_group(Index task, Triple id) {
  const machine::Launch& launch = *state_.tasks[task].launch;
  const auto index = static_cast<Index>(state_.groups.size());
  const auto count = static_cast<Index>(volume_of(launch.threads));
  Cluster& cluster = state_.clusters.back();
  Group group{.task = task,
              .cluster = static_cast<Index>(state_.clusters.size() - 1),
              .id = id,
              .rank = static_cast<Index>(cluster.groups.size()),
              .living = count};
  // Only the workgroups of one queue family have an order for a scheduler. In Vulkan that is also a scope.
  const bool has_own_family = subject_.task.model.vocabulary != Vocabulary::Vulkan;
  group.placement = {static_cast<int>(index), static_cast<int>(group.cluster),
                     has_own_family ? static_cast<int>(task) : 0};
  const Word arguments{launch.arguments};
  for (Index number = 0; number < count; ++number) {
    const Index lane = number % subgroup_size();
    if (lane == 0) state_.subgroups.emplace_back();
    Subgroup& subgroup = state_.subgroups.back();
    group.threads.push_back(add_thread({.task = task,
                                        .group = index,
                                        .subgroup = static_cast<Index>(state_.subgroups.size() - 1),
                                        .number = number,
                                        .lane = lane,
                                        .causes = state_.tasks[task].causes},
                                       subject_.gpu.kernels[launch.kernel].routine, {&arguments, 1}));
    subgroup.threads.push_back(group.threads.back());
    ++subgroup.living;
    subgroup.arms.resize(1);
    subgroup.arms.front().lanes.set(lane);
  }
  cluster.groups.push_back(index);
  cluster.living += count;
  state_.groups.push_back(std::move(group));
}

void Machine::finish_task(Index task) {
  state_.tasks[task].is_done = true;
  std::erase(state_.open_tasks, task);
  if (state_.awaited_task != task) return;
  state_.awaited_task = none;
  select(0);
  note_awaited(task);
  make_ready(0);
}

void Machine::note_awaited(Index task) {
  if (state_.tasks[task].awaited_at != none) return;
  add_event(Event::Kind::Handover, subject_.handover, task);
  self_->causes.add(state_.tasks[task].final_causes);
  self_->written += mix(2, task);
  for (std::vector<Index> todo = {task}; !todo.empty();) {
    Task& done = state_.tasks[todo.back()];
    todo.pop_back();
    if (done.awaited_at != none) continue;
    done.awaited_at = self_->events.size();
    --state_.unawaited_tasks;
    todo.insert(todo.end(), done.after.begin(), done.after.end());
  }
}

bool Machine::end_thread() {
  end_locals(0);
  for (const Address address : self_->thread_locals) {
    if (address != 0 && !self_->is_on_host) state_.memory.retire_local(address);
  }
  const Index id = id_;
  Thread& thread = *self_;
  stop(Status::Ended);
  thread.saved = std::vector<Word>();
  thread.visits = std::vector<Thread::Visit>();
  if (thread.task == none) return false;
  Task& task = state_.tasks[thread.task];
  task.final_causes.add(thread.causes);
  if (thread.is_copy()) {
    end_copy();
  } else if (thread.group != none) {
    Group& group = state_.groups[thread.group];
    --group.living;
    --state_.subgroups[thread.subgroup].living;
    --state_.clusters[group.cluster].living;
    state_.clusters[group.cluster].exited.add(thread.causes);
    for (const Members members : {Members::Named, Members::Cluster, Members::Lanes})
      open_complete(id, members);
    if (plan_.is_in_lockstep) move_lanes(thread.subgroup);
    select(id);
    subject_.is_litmus ? start_successors() : end_group(thread.group);
  }
  if (--task.living == 0 && task.started_parts == task.parts) finish_task(thread.task);
  return false;
}

/// Its shared memory ends with its last thread.
void Machine::end_group(Index id) {
  const Group& group = state_.groups[id];
  if (group.living > 0) return;
  std::vector<Side> ends;
  for (const Index thread :
       state_.clusters[group.cluster].groups.size() > 1 ? group.threads : std::vector<Index>()) {
    const Thread& own = state_.threads[thread];
    ends.push_back({{thread, static_cast<Index>(own.events.size()), own.at, own.path, state_.tick},
                    subject_.plain(false, true)});
  }
  for (const Address address : group.shared) {
    Region& region = *state_.memory.find(address);
    if (!ends.empty())
      check_uses_before_end(region, ends,
                            "is the last of its block to exit, and nothing orders that after the use of " +
                                name_of(subject_, region) + " by another block");
    region.death = here();
    region.is_alive = false;
    // A copy that is still under way finds it as it was.
    if (state_.tasks[group.task].living == 1) state_.memory.release(region);
  }
}

}  // namespace fenceline::grid
