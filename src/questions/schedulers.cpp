// The schedulers are those of Sorensen et al., "Specifying and Testing GPU Workgroup Progress Models", OOPSLA
// 2021.

#include "questions/schedulers.hpp"

#include <algorithm>
#include <map>

namespace fenceline::questions {
namespace {

/// What the threads of a device, a workgroup or a subgroup have done.
struct Group {
  bool has_started = false;
  bool has_ended = true;
  bool loops = false;
};
/// By number.
using Groups = std::map<int, Group>;

bool is_promised_progress(Scheduler scheduler, const Groups& groups, int number) {
  const auto own = groups.find(number);
  const bool is_lowest_left =
      std::all_of(groups.begin(), own, [](const auto& lower) { return lower.second.has_ended; });
  switch (scheduler) {
    case Scheduler::Fair:
      return true;
    case Scheduler::Obe:
      return own->second.has_started;
    case Scheduler::Hsa:
      return is_lowest_left;
    case Scheduler::HsaObe:
      return own->second.has_started || is_lowest_left;
    case Scheduler::Lobe:
      return std::any_of(own, groups.end(), [](const auto& higher) { return higher.second.has_started; });
    case Scheduler::Unfair:
      break;
  }
  return false;
}

}  // namespace

bool keeps_promises(const Execution& execution, const Promises& promises) {
  // Each device has its own scheduler, and only the workgroups of one queue family have an order.
  Groups devices;
  std::map<int, Groups> workgroups_of_family;
  std::map<int, Groups> subgroups_of_workgroup;
  for (std::size_t id = 0; id < execution.threads.size(); ++id) {
    const Execution::Thread& thread = execution.threads[id];
    const Placement& place = execution.layout->threads[id].placement;
    for (Group* group : {&devices[place.device], &workgroups_of_family[place.queue_family][place.workgroup],
                         &subgroups_of_workgroup[place.workgroup][*place.subgroup]}) {
      group->has_started = group->has_started || thread.has_started;
      group->has_ended = group->has_ended && thread.fate == Fate::Ended;
      group->loops = group->loops || loops(thread.fate);
    }
  }

  for (std::size_t id = 0; id < execution.threads.size(); ++id) {
    if (execution.threads[id].fate != Fate::Preempted) continue;
    const Placement& place = execution.layout->threads[id].placement;
    const Groups& workgroups = workgroups_of_family[place.queue_family];
    const Groups& subgroups = subgroups_of_workgroup[place.workgroup];
    // A workgroup in which some thread loops is running, so there the scheduler of subgroups decides.
    const bool must_run = workgroups.at(place.workgroup).loops
                              ? subgroups.at(*place.subgroup).loops ||
                                    is_promised_progress(promises.subgroups, subgroups, *place.subgroup)
                              : is_promised_progress(promises.workgroups, workgroups, place.workgroup);
    // Some group that can run always does, so one is passed over only while another loops.
    if (must_run || !devices[place.device].loops) return false;
  }
  return true;
}

}  // namespace fenceline::questions
