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
      layout_{program.source.get(), vocabulary, program.objects, {}, program.system_synchronized},
      subgroup_size_(subgroup_size),
      deadline_(std::move(deadline)),
      flows_(program.bodies.size()) {
  std::map<int, int> workgroup_sizes;
  std::map<int, int> subgroup_sizes;
  layout_.threads.reserve(threads());
  for (const Thread& thread : program.threads) {
    const int index = workgroup_sizes[thread.placement.workgroup]++;
    const std::optional<int> named = thread.placement.subgroup;
    // In each workgroup, the subgroups that the test names come after the runs of consecutive threads.
    const int count = static_cast<int>(threads());
    Placement place = thread.placement;
    place.subgroup = place.workgroup * 2 * count + (named ? count + *named : index / subgroup_size);
    layout_.threads.push_back({thread.name, place});
    lanes_.push_back(named ? subgroup_sizes[*place.subgroup]++ : index % subgroup_size);
  }
  layout_.observed.reserve(program.condition.observed.size());
  for (const Observable& one : program.condition.observed)
    layout_.observed.push_back({one.name, one.type, one.thread, one.address, one.listed});
  if (program.traits.is_launched || workgroup_sizes.size() < threads())
    layout_.workgroup_noun = program.traits.workgroup_noun;
  layout_.forbids_empty_loops = program.traits.forbids_empty_loops;

  for (std::size_t scope = 0; scope < covers_all_.size() && threads() > 0; ++scope) {
    std::size_t member = 0;
    while (member < threads() && together(ThreadId(0), ThreadId(member), static_cast<Scope>(scope))) ++member;
    covers_all_[scope] = member == threads();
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
  const bool with_rejoins = can_block || program_.traits.control_ends_at_join;
  return known.emplace(analyse_flow(body(thread), observed, with_rejoins, deadline_));
}

std::vector<Value> LoweredProgram::initial_registers(ThreadId thread) const {
  std::vector<Value> registers(body(thread).registers);
  for (const auto& [id, value] : program_.threads[thread].initial) registers[id] = value;
  if (const auto id = body(thread).subgroup_size) registers[*id] = subgroup_size_;
  return registers;
}

bool LoweredProgram::may_diverge(ThreadId thread, std::size_t branch) const {
  const auto [known, is_new] =
      divergent_.try_emplace({group(thread, Scope::Subgroup), program_.threads[thread].body});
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

std::vector<ThreadId> LoweredProgram::members(ThreadId thread, Scope scope) const {
  std::vector<ThreadId> result;
  for (std::size_t other = 0; other < threads(); ++other) {
    if (together(thread, ThreadId(other), scope)) result.emplace_back(other);
  }
  return result;
}

}  // namespace fenceline
