// The subgroup size acts on a test in two ways: through the values that the code computes from it, and
// through which threads share a subgroup. Sizes that are alike in both are one case.

#include "check/hardware/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/hardware/size_uses.hpp"
#include "support/deadline.hpp"
#include "vocabulary/questions.hpp"
#include "vocabulary/warp.hpp"

namespace fenceline::checks {
namespace {

/// The number of threads in each workgroup.
std::map<int, int> workgroup_sizes(const Program& program) {
  std::map<int, int> sizes;
  for (const Thread& thread : program.threads) ++sizes[thread.placement.workgroup];
  return sizes;
}

int largest_workgroup(const Program& program) {
  int largest = program.largest_workgroup;
  for (const auto& [workgroup, size] : workgroup_sizes(program)) largest = std::max(largest, size);
  return largest;
}

bool can_wait(const Program& program) {
  if (program.gpu) return true;
  for (const Body& body : program.bodies) {
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      const Operation& operation = body.code[at].operation;
      const auto* const jump = std::get_if<Jump>(&operation);
      const bool blocks =
          std::holds_alternative<Barrier>(operation) || std::holds_alternative<Wait>(operation);
      if (blocks || (jump != nullptr && jump->target <= at)) return true;
    }
  }
  return false;
}

/// In our Vulkan model, sharing a subgroup only ever adds order. So if the code names no subgroup, the
/// smallest size has every execution and every race of the others. Nothing is known of another model.
bool may_tell_subgroups_apart(const cat::Model& model) {
  return model.uses(Base::SameSubgroup) && model.source->text() != cat::library_file("vulkan.cat");
}

/// `by_members` says whether it matters which threads share a subgroup.
std::vector<Case> group_sizes(const Program& program, const Options& options, const Hardware& hardware,
                              bool lockstep, bool by_members) {
  Options concrete = with_clock_started(options);
  // A workgroup that is alone always runs, and the fair scheduler is the cheapest to check.
  concrete.scheduler =
      program.gpu || workgroup_sizes(program).size() > 1 ? hardware.scheduler : Scheduler::Fair;
  concrete.subgroup_scheduler = hardware.subgroup_scheduler;
  concrete.lockstep = lockstep;
  concrete.subgroup_size = hardware.subgroup_sizes.front();
  if (hardware.subgroup_sizes.size() == 1) return {{concrete, hardware.subgroup_sizes}};

  const int most_members = by_members ? largest_workgroup(program) : 0;
  std::vector<Case> cases;
  std::map<std::pair<int, std::vector<Value>>, std::size_t> indices;
  for (const int size : hardware.subgroup_sizes) {
    const auto [entry, is_new] = indices.try_emplace(
        {std::min(size, most_members),
         program.names_subgroups ? std::vector<Value>{size} : values_from_size(program, size)},
        cases.size());
    concrete.subgroup_size = size;
    if (is_new) cases.push_back({concrete});
    cases[entry->second].subgroup_sizes.push_back(size);
  }
  return cases;
}

}  // namespace

std::vector<int> vulkan_subgroup_sizes() { return {4, 8, 16, 32, 64, largest_subgroup_size}; }

Hardware assumed_hardware(const Program& program, const Options& options) {
  const Assumptions& typed = program.assumptions;
  const Traits& traits = program.traits;
  const std::optional<bool> lockstep = options.lockstep ? options.lockstep : typed.lockstep;
  const std::optional<int> size = options.subgroup_size ? options.subgroup_size : typed.subgroup_size;
  if (size && (*size < 1 || *size > largest_subgroup_size))
    throw Error(fmt::format("the subgroup size must be from 1 to {}", largest_subgroup_size));
  return {
      options.scheduler.value_or(typed.scheduler.value_or(traits.scheduler)),
      options.subgroup_scheduler.value_or(typed.subgroup_scheduler.value_or(Scheduler::Fair)),
      !lockstep.value_or(false),
      lockstep.value_or(traits.may_run_in_lockstep),
      traits.subgroups == Traits::Subgroups::AnySize && !size ? vulkan_subgroup_sizes()
                                                              : std::vector{size.value_or(warp_size)},
  };
}

std::vector<Case> cases_of(const Program& program, const cat::Model& model, const Options& options) {
  const Hardware hardware = assumed_hardware(program, options);
  const bool lockstep = !hardware.independent_lanes;
  const bool subgroups_can_stall = lockstep || hardware.subgroup_scheduler != Scheduler::Fair;
  const bool by_members = hardware.subgroup_sizes.size() > 1 &&
                          (program.names_subgroups || names_subgroups(program) ||
                           may_tell_subgroups_apart(model) || (subgroups_can_stall && can_wait(program)));
  return group_sizes(program, options, hardware, lockstep, by_members);
}

bool hides_subgroups(const Program& program, const Options& options) {
  const std::vector<int> sizes = assumed_hardware(program, options).subgroup_sizes;
  return sizes.size() > 1 && largest_workgroup(program) <= sizes.front();
}

std::vector<Case> lockstep_cases_of(const Program& program, const Options& options) {
  const Hardware hardware = assumed_hardware(program, options);
  if (largest_workgroup(program) < 2 || !can_wait(program)) return {};
  std::vector<Case> cases = group_sizes(program, options, hardware, /*lockstep=*/true, /*by_members=*/true);
  for (Case& one : cases) {
    one.options.ask = {name_of(QuestionKind::Hang)};
    one.options.survey_progress = false;
  }
  return cases;
}

}  // namespace fenceline::checks
