#include "explore/search/subject.hpp"

#include <numeric>

#include "explore/search/load_buffering.hpp"
#include "explore/search/symmetry.hpp"
#include "machine/constants.hpp"

namespace fenceline::explore {
namespace {

std::vector<std::optional<std::size_t>> find_owners(const machine::Code& code, std::size_t objects) {
  std::vector<std::optional<std::size_t>> owners(objects);
  for (std::size_t thread = 0; thread < code.threads.size(); ++thread) {
    const machine::Constants constants(code, thread);
    for (const machine::Instruction& instruction : code.function_of(thread).code) {
      if (instruction.op != Opcode::BeginLife && instruction.op != Opcode::EndLife) continue;
      for (const Value address : constants.cells(instruction.a)) owners.at(object_of(address)) = thread;
    }
  }
  return owners;
}

bool may_pick_a_sleeper(const machine::Code& code) {
  std::map<Value, std::set<std::size_t>> sleepers;
  std::set<Value> notified;
  for (std::size_t thread = 0; thread < code.threads.size(); ++thread) {
    const machine::Constants constants(code, thread);
    for (const machine::Instruction& instruction : code.function_of(thread).code) {
      const bool wakes_one = instruction.op == Opcode::Notify && instruction.other == 0;
      if (!wakes_one && instruction.op != Opcode::Wait) continue;
      for (const Value address : constants.cells(instruction.a)) {
        if (wakes_one) notified.insert(address);
        if (!wakes_one) sleepers[address].insert(thread);
      }
    }
  }
  return std::ranges::any_of(notified, [&](Value address) { return sleepers[address].size() > 1; });
}

questions::Task guided(const questions::Task& task, const Guide& guide) {
  return {task.lowered, guide.model(), task.options, task.deadline, task.prefix, task.patience};
}

machine::Code as_compiled(machine::Code code, const questions::Task& task) {
  for (machine::Function& function : code.functions) {
    for (machine::Instruction& instruction : function.code)
      instruction.is_weak = instruction.is_weak && task.lowered.translation().spurious_failures;
  }
  return code;
}

}  // namespace

Subject::Subject(const questions::Task& its_task, const Guide& guide, machine::Code its_code)
    : task(guided(its_task, guide)),
      cpu_model(guide.cpu_model()),
      code(as_compiled(std::move(its_code), task)),
      has_barriers(code.has(Opcode::Arrive)),
      has_lives(code.has(Opcode::BeginLife) || code.has(Opcode::EndLife)),
      has_waits(code.has(Opcode::Wait)),
      has_rival_sleepers(has_waits && may_pick_a_sleeper(code)),
      may_buffer_loads(may_have_cycle_of_causes(code, properties())) {
  for (const machine::Function& function : code.functions) {
    for (const machine::Loop& loop : function.loops)
      has_loops_with_state = has_loops_with_state || !loop.can_always_wait();
    for (const machine::Site& site : function.sites)
      has_unsequenced = has_unsequenced || !site.unsequenced.empty();
  }
  for (CellId cell = 0; cell < code.memory.cells(); ++cell) {
    has_special_memory = has_special_memory || code.memory.cell(cell).start != Cell::Start::Given ||
                         layout().objects[object_of(cell)].workgroup;
  }
  code.labels.push_back({{Tag::Write, Tag::Initial}});
  std::vector<LabelId> weakened;
  if (may_buffer_loads) weakened = relabel_doubtful_orderings(code, task.deadline);
  rules = std::make_unique<const Rules>(task.model, code.labels, has_barriers, weakened);
  if (may_buffer_loads && !properties().no_load_buffering && code.threads.size() > 1)
    hidden_cycles = find_hidden_cycles(code, *rules, task.deadline);
  if (has_lives) owners = find_owners(code, layout().objects.size());
  if (!has_barriers && !has_lives) twins = find_twins(code, layout());
}

Subject::Subject(const questions::Task& its_task, const Guide& guide, const machine::Blueprint& its_blueprint)
    : task(guided(its_task, guide)),
      cpu_model(guide.cpu_model()),
      code(as_compiled(its_blueprint.code(), task)),
      blueprint(&its_blueprint),
      may_buffer_loads(!properties().no_load_buffering) {
  code.labels.push_back({{Tag::Write, Tag::Initial}});
  std::vector<LabelId> unweakened(may_buffer_loads ? code.labels.size() : 0);
  std::iota(unweakened.begin(), unweakened.end(), 0);
  rules = std::make_unique<const Rules>(task.model, code.labels, false, unweakened);
}

}  // namespace fenceline::explore
