#include "lower/lowered_program.hpp"

#include <algorithm>
#include <map>

#include "lower/divergence.hpp"
#include "support/limits.hpp"

namespace fenceline {

LoweredProgram::LoweredProgram(const Program& program, Vocabulary vocabulary, int subgroup_size,
                               Deadline deadline)
    : program_(program),
      translation_(translate(program, vocabulary)),
      subgroup_size_(subgroup_size),
      deadline_(std::move(deadline)),
      flows_(program.bodies.size()) {
  std::map<int, int> workgroup_sizes;
  std::map<int, int> subgroup_sizes;
  for (const Thread& thread : program.threads) {
    const int index = workgroup_sizes[thread.placement.workgroup]++;
    const std::optional<int> named = thread.placement.subgroup;
    // In each workgroup, the subgroups that the test names come after the runs of consecutive threads.
    const int count = static_cast<int>(threads());
    subgroups_.push_back(thread.placement.workgroup * 2 * count +
                         (named ? count + *named : index / subgroup_size));
    lanes_.push_back(named ? subgroup_sizes[subgroups_.back()]++ : index % subgroup_size);
  }
  for (std::size_t scope = 0; scope < covers_all_.size() && threads() > 0; ++scope) {
    covers_all_[scope] = members(ThreadId(0), static_cast<Scope>(scope)).size() == threads();
  }
  const auto is_by_place = [](const Instruction& at) {
    const auto* barrier = std::get_if<Barrier>(&at.operation);
    return barrier != nullptr && barrier->meets_by_place();
  };
  for (const Body& body : program.bodies)
    meets_by_place_ = meets_by_place_ || std::ranges::any_of(body.code, is_by_place);
}

const Flow& LoweredProgram::flow(ThreadId thread) const {
  const std::size_t index = program_.threads[thread].body;
  std::optional<Flow>& known = flows_[index];
  if (known) return *known;
  std::vector<RegisterId> observed;
  for (const Observable& observable : program_.condition.observed) {
    if (observable.thread && program_.threads[*observable.thread].body == index)
      observed.push_back(observable.id);
  }
  const bool can_block = std::ranges::any_of(body(thread).code, [](const Instruction& at) {
    return std::holds_alternative<Barrier>(at.operation) || std::holds_alternative<Wait>(at.operation);
  });
  return known.emplace(analyse_flow(body(thread), observed, can_block, deadline_));
}

std::vector<Value> LoweredProgram::initial_registers(ThreadId thread) const {
  std::vector<Value> registers(body(thread).registers);
  for (const auto& [id, value] : program_.threads[thread].initial) registers[id] = value;
  if (const auto id = body(thread).subgroup_size) registers[*id] = subgroup_size_;
  return registers;
}

bool LoweredProgram::may_diverge(ThreadId thread, std::size_t branch) const {
  const auto [known, is_new] = divergent_.try_emplace({subgroups_[thread], program_.threads[thread].body});
  if (is_new) {
    std::vector<std::vector<Value>> lanes;
    for (const ThreadId lane : members(thread, Scope::Subgroup)) {
      if (&body(lane) == &body(thread)) lanes.push_back(initial_registers(lane));
    }
    known->second = divergent_branches(body(thread), flow(thread).rejoin, std::move(lanes),
                                       limits::unrolled_instructions / threads());
  }
  return known->second[branch];
}

int LoweredProgram::group(ThreadId thread, Scope scope) const {
  const Placement& place = program_.threads[thread].placement;
  const std::array groups = {
      0, subgroups_[thread], place.workgroup, place.cluster, place.queue_family, place.device, 0};
  // Vulkan has a single device.
  const bool whole = scope == Scope::Device && translation_.vocabulary == Vocabulary::Vulkan;
  return whole ? 0 : groups[static_cast<std::size_t>(scope)];
}

std::vector<ThreadId> LoweredProgram::members(ThreadId thread, Scope scope) const {
  std::vector<ThreadId> result;
  for (std::size_t other = 0; other < threads(); ++other) {
    if (together(thread, ThreadId(other), scope)) result.emplace_back(other);
  }
  return result;
}

}  // namespace fenceline
