// What a kernel can call that has no instructions: see `machine::Builtin`.

#include <fmt/format.h>

#include "grid/run/machine.hpp"

namespace fenceline::grid {

using machine::Builtin;

bool Machine::run_builtin(Builtin builtin) {
  switch (builtin) {
    case Builtin::Special:
    case Builtin::Compute:
      compute_call(self_->at++);
      return true;
    case Builtin::Meet:
      return meet();
    case Builtin::Clock: {
      // It speeds up, so that a loop which waits for a time ends soon.
      constexpr Index fastest = 28;
      if (subject_.facts.has_useful_result(self_->at)) self_->written += mix(3, ++self_->clock_reads);
      const Index reads = self_->clock_reads;
      return give(
          {reads <= fastest ? std::uint64_t{1} << reads : std::uint64_t{reads - fastest + 1} << fastest});
    }
    case Builtin::FailAssertion:
      return fail(FailureKind::User, fmt::format("fails the assertion '{}'", text_at(use(argument(0)))));
    case Builtin::Exit:
      return end_thread();
    case Builtin::Allocate:
      return allocate(use(argument(0)), false);
    case Builtin::Free:
      return (use(argument(0)) == 0 || free(use(argument(0)))) && give();
    case Builtin::StartCopy:
    case Builtin::StartAfterCopies:
      return start_copy(builtin == Builtin::StartAfterCopies);
    case Builtin::CommitCopies:
      state_.copies[id_].groups.push_back(state_.copies[id_].threads.size());
      return give();
    case Builtin::AwaitCopies:
      return await_copies(use(argument(0)));
    case Builtin::Choose:
      return give({choose(2).option});
    case Builtin::ChooseAny:
      return give({choose_any()});
    case Builtin::Report: {
      const machine::Message& message = image_->messages[argument(0).bits];
      report(message.kind, message.reason);
      return give();
    }
  }
  throw InternalError("not a built-in");
}

std::uint64_t Machine::choose_any() {
  state_.gaps.insert("where any value is possible, only 0 and 1 were tried");
  return choose(2).option;
}

/// Runs a call that only gives a register its value. Returns false for any other.
bool Machine::compute_call(Index at) {
  const std::optional<Builtin> builtin = self_->is_on_host ? std::nullopt : subject_.facts.builtin_at(at);
  const machine::Transfer& transfer = image_->transfers[image_->code[at].other];
  const auto number = [&](std::size_t index) { return registers_[transfer.arguments[index]].bits; };
  Word result;
  if (builtin == Builtin::Special) {
    result.bits = special(static_cast<machine::Special>(number(0)), number(1));
  } else if (builtin == Builtin::Compute) {
    operands_.clear();
    for (std::size_t index = 1; index < transfer.arguments.size(); ++index) {
      operands_.push_back(number(index));
      if (registers_[transfer.arguments[index]].unset != 0) result.unset = UINT64_MAX;
    }
    result.bits = subject_.gpu.functions[number(0)](operands_) | result.unset;
  } else if (builtin != Builtin::Clock || subject_.facts.has_useful_result(at)) {
    return false;
  }
  for (const Register id : transfer.results) registers_[id] = result;
  return true;
}

std::uint64_t Machine::special(machine::Special what, std::size_t axis) const {
  using enum machine::Special;
  const grid::Group& group = state_.groups[self_->group];
  const Task& task = state_.tasks[group.task];
  const machine::Launch& launch = task.launch.value();
  const machine::Triple& sides = launch.threads;
  switch (what) {
    case Thread:
      return self_->number / (axis == 0 ? 1 : axis == 1 ? sides[0] : sides[0] * sides[1]) % sides.at(axis);
    case GroupSize:
      return sides.at(axis);
    case Group:
      return group.id.at(axis);
    case Groups:
      return launch.groups.at(axis);
    case ClusterSize:
      return launch.cluster.at(axis);
    case SubgroupSize:
      return subgroup_size();
    case OwnSharedMemory:
      return shared_memory_of(group.cluster, group.rank);
    case DynamicSharedBytes:
      return launch.dynamic_shared_bytes;
    case GridWorkspace:
      break;
  }
  return task.workspace;
}

/// An event that others can wait for, as for a barrier. Returns its meeting.
Index Machine::add_handover() { return add_meeting({add_event(Event::Kind::Barrier, subject_.handover)}); }

bool Machine::start_copy(bool follows_copies) {
  const Index parent = id_;
  words_.clear();
  for (std::size_t index = 1; index < image_->transfers[instruction().other].arguments.size(); ++index)
    words_.push_back(argument(index));
  Copies& copies = state_.copies[parent];
  const Index meeting = add_handover();
  log_.meetings[meeting].is_one_way = true;
  ++self_->stores;
  const Index copy = add_thread({.status = Status::Awaiting,
                                 .task = self_->task,
                                 .group = self_->group,
                                 .subgroup = self_->subgroup,
                                 .number = self_->number,
                                 .parent = parent,
                                 .path = subject_.path_through(self_->path, self_->at),
                                 .causes = self_->causes},
                                machine::routine_at(argument(0).bits), words_);
  select(copy);
  log_.events[add_event(Event::Kind::Barrier, subject_.handover)].awaited = meeting;
  if (follows_copies &&
      !std::ranges::all_of(copies.threads, [&](Index other) { return state_.threads[other].has_exited(); })) {
    copies.followers.emplace_back(copy, copies.threads);
  } else {
    if (follows_copies) wait_for_copies(copies.threads);
    make_ready(copy);
  }
  if (!follows_copies) copies.threads.push_back(copy);
  select(parent);
  return give();
}

/// They have all ended.
void Machine::wait_for_copies(std::span<const Index> copies) {
  for (const Index copy : copies) {
    const Index meeting = log_.events[state_.threads[copy].events.back()].detail;
    log_.events[add_event(Event::Kind::Barrier, subject_.handover)].awaited = meeting;
    self_->causes.add(state_.threads[copy].causes);
  }
}

bool Machine::await_copies(std::size_t groups_left) {
  Copies& copies = state_.copies[id_];
  if (copies.groups.size() <= groups_left) return give();
  const std::size_t count = copies.groups[copies.groups.size() - groups_left - 1];
  const std::span<const Index> awaited(copies.threads.data(), count);
  // It runs this call again when one of them ends.
  if (!std::ranges::all_of(awaited, [&](Index copy) { return state_.threads[copy].has_exited(); }))
    return stop(Status::Awaiting, subject_.facts.all_registers());
  wait_for_copies(awaited);
  copies.threads.erase(copies.threads.begin(), copies.threads.begin() + static_cast<std::ptrdiff_t>(count));
  copies.groups.erase(copies.groups.begin(), copies.groups.end() - static_cast<std::ptrdiff_t>(groups_left));
  for (std::size_t& end : copies.groups) end -= count;
  return give();
}

void Machine::end_copy() {
  add_handover();
  const Index parent = self_->parent;
  if (state_.threads[parent].status == Status::Awaiting) make_ready(parent);
  std::erase_if(state_.copies[parent].followers, [&](const auto& follower) {
    if (!std::ranges::all_of(follower.second, [&](Index copy) { return state_.threads[copy].has_exited(); }))
      return false;
    select(follower.first);
    wait_for_copies(follower.second);
    make_ready(follower.first);
    return true;
  });
}

}  // namespace fenceline::grid
