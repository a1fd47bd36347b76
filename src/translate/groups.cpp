#include "translate/groups.hpp"

#include <fmt/format.h>

#include "translate/names.hpp"
#include "vocabulary/warp.hpp"

namespace fenceline::columns {
namespace {

template <typename Kind>
const Kind* operation_at(const ThreadCode& code, std::size_t at) {
  const std::optional<Operation>& operation = code.operations[at];
  return operation ? std::get_if<Kind>(&*operation) : nullptr;
}

bool is_jumped_over(const ThreadCode& code, std::size_t place) {
  for (std::size_t at = 0; at < code.operations.size(); ++at) {
    const auto* const jump = operation_at<Jump>(code, at);
    if (jump != nullptr && (at < place) != (jump->target <= place)) return true;
  }
  return false;
}

/// The barriers whose members, or whose faults, differ from those of a column's once threads go different
/// ways.
std::vector<std::size_t> strict_barriers(const ThreadCode& code, Vocabulary vocabulary, bool shares_body) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < code.operations.size(); ++at) {
    const auto* const barrier = operation_at<Barrier>(code, at);
    if (barrier == nullptr || barrier->reach() != Scope::Workgroup) continue;
    const bool is_live = barrier->members == Barrier::Members::LiveWorkgroup;
    if (barrier->meets_by_place() || (is_live && (vocabulary == Vocabulary::Vulkan || shares_body)))
      places.push_back(at);
  }
  return places;
}

void check_barriers(const LoweredProgram& lowered, const std::vector<ThreadCode>& threads, ThreadId thread) {
  const std::vector<ThreadId> members = lowered.members(thread, Scope::Workgroup);
  const auto is_twin = [&](ThreadId other) { return &lowered.body(other) == &lowered.body(thread); };
  const auto barriers = [&](ThreadId of) {
    return strict_barriers(threads[of], lowered.translation().vocabulary,
                           std::ranges::count_if(members, is_twin) > 1);
  };
  const std::vector<std::size_t> own = barriers(thread);
  for (const ThreadId other : members) {
    if (other == thread) continue;
    const std::vector<std::size_t> theirs = barriers(other);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const Barrier& barrier = *operation_at<Barrier>(threads[thread], own[i]);
      const bool meets =
          i < theirs.size() &&
          (is_twin(other) ? theirs[i] == own[i]
                          : !barrier.meets_by_place() &&
                                operation_at<Barrier>(threads[other], theirs[i])->name == barrier.name);
      if (!meets || is_jumped_over(threads[thread], own[i])) {
        refuse(lowered.program(), lowered.instruction(thread, own[i]).origin.span,
               "a barrier in a loop, or one that some thread may not reach,");
      }
    }
  }
}

void check_subgroups(const LoweredProgram& lowered, const ThreadCode& code, ThreadId thread) {
  const Program& program = lowered.program();
  const Assumptions& assumed = program.assumptions;
  const bool in_ptx = lowered.translation().vocabulary == Vocabulary::Ptx;
  const bool size_matters = !subgroup_size_of(program) && lowered.members(thread, Scope::Workgroup) !=
                                                              lowered.members(thread, Scope::Subgroup);
  const bool in_lockstep = assumed.lockstep.value_or(program.traits.may_run_in_lockstep) &&
                           (size_matters || lowered.members(thread, Scope::Subgroup).size() > 1);
  const bool is_unfair = assumed.subgroup_scheduler.value_or(Scheduler::Fair) != Scheduler::Fair;
  const bool loses_subgroups = size_matters || (in_ptx && program.threads[thread].placement.subgroup);
  for (std::size_t at = 0; at < code.operations.size(); ++at) {
    if (!code.operations[at]) continue;
    const Span span = lowered.instruction(thread, at).origin.span;
    const auto* const jump = operation_at<Jump>(code, at);
    const bool loops = jump != nullptr && jump->target <= at;
    const bool meets = operation_at<Barrier>(code, at) != nullptr;
    if ((loops && in_lockstep) || (meets && assumed.lockstep == true))
      refuse(program, span, "a wait among lanes in lockstep", "add the line 'Lockstep=no'");
    if ((loops || meets) && is_unfair && loses_subgroups)
      refuse(program, span, "a wait that depends on how these subgroups are scheduled");
    const InstructionLabels& labels = lowered.translation().bodies[program.threads[thread].body][at];
    for (const std::optional<EventLabel>& label : {labels.leading_fence, labels.first, labels.write}) {
      if (size_matters && label && label->scope == Scope::Subgroup)
        refuse(program, span, "subgroup scope with any subgroup size",
               "add a line such as 'SubgroupSize=32'");
    }
  }
}

/// Each GPU has a scheduler of its own, and the queue families of one share theirs. PTX has only the former,
/// and Vulkan only the latter.
void check_scheduler(const LoweredProgram& lowered, const ThreadCode& code, ThreadId thread) {
  const Program& program = lowered.program();
  const Placement& own = program.threads[thread].placement;
  const bool in_ptx = lowered.translation().vocabulary == Vocabulary::Ptx;
  const auto is_moved = [&](const Thread& other) {
    const bool shares_device = other.placement.device == own.device;
    return in_ptx ? shares_device && other.placement.queue_family != own.queue_family : !shares_device;
  };
  if (program.assumptions.scheduler.value_or(program.traits.scheduler) == Scheduler::Fair ||
      std::ranges::none_of(program.threads, is_moved))
    return;
  for (std::size_t at = 0; at < code.operations.size(); ++at) {
    if (const auto* const jump = operation_at<Jump>(code, at); jump != nullptr && jump->target <= at) {
      refuse(program, lowered.instruction(thread, at).origin.span,
             "a loop under the schedulers of several GPUs or queue families",
             "add the line 'Scheduler=fair'");
    }
  }
}

/// The number of the thread's group among those of the next wider one.
std::size_t group_number(const LoweredProgram& lowered, ThreadId thread, Scope scope, Scope within) {
  std::set<int> earlier;
  for (const ThreadId other : lowered.members(thread, within)) {
    if (lowered.group(other, scope) < lowered.group(thread, scope))
      earlier.insert(lowered.group(other, scope));
  }
  return earlier.size();
}

}  // namespace

std::optional<int> subgroup_size_of(const Program& program) {
  if (program.traits.subgroups == Traits::Subgroups::AnySize) return program.assumptions.subgroup_size;
  return program.assumptions.subgroup_size.value_or(warp_size);
}

void check_groups(const LoweredProgram& lowered, const std::vector<ThreadCode>& threads) {
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    check_barriers(lowered, threads, ThreadId(thread));
    check_scheduler(lowered, threads[thread], ThreadId(thread));
    check_subgroups(lowered, threads[thread], ThreadId(thread));
  }
}

std::string heading_of(const LoweredProgram& lowered, ThreadId thread) {
  const std::size_t number = thread;
  const std::vector<Thread>& threads = lowered.program().threads;
  const Placement& place = threads[thread].placement;
  if (lowered.translation().vocabulary == Vocabulary::Vulkan) {
    return fmt::format("P{}@sg {},wg {},qf {}", number,
                       group_number(lowered, thread, Scope::Subgroup, Scope::Workgroup), place.workgroup,
                       place.queue_family);
  }
  const bool has_clusters = std::ranges::any_of(
      threads, [](const Thread& one) { return one.placement.cluster != one.placement.workgroup; });
  return fmt::format("P{}@cta {},{}gpu {}", number, place.workgroup,
                     has_clusters ? fmt::format("cluster {},", place.cluster) : "", place.device);
}

std::string hardware_lines(const Program& program) {
  const Assumptions& assumed = program.assumptions;
  std::string lines;
  const auto add_scheduler = [&](std::string_view key, Scheduler scheduler) {
    if (scheduler != Scheduler::Fair)
      lines += fmt::format("{}={}\n", key, scheduler_names[static_cast<std::size_t>(scheduler)]);
  };
  add_scheduler("Scheduler", assumed.scheduler.value_or(program.traits.scheduler));
  add_scheduler("SubgroupScheduler", assumed.subgroup_scheduler.value_or(Scheduler::Fair));
  if (assumed.subgroup_size) lines += fmt::format("SubgroupSize={}\n", *assumed.subgroup_size);
  return lines;
}

}  // namespace fenceline::columns
