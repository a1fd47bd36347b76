#include "questions/hangs.hpp"

#include <algorithm>

#include "questions/endless.hpp"
#include "questions/schedulers.hpp"
#include "questions/sleepers.hpp"

namespace fenceline::questions {
namespace {

/// A lane is parked only in lockstep, and only while another lane of its subgroup is stuck. Which arm of a
/// branch that lane is in is a fact about the code, which the execution does not show.
bool parks_for_stuck_lanes(const Execution& execution, bool lockstep) {
  const TestLayout& layout = *execution.layout;
  std::vector<int> held_up;
  for (std::size_t id = 0; id < execution.threads.size() && lockstep; ++id) {
    if (is_stuck(execution.threads[id].fate)) held_up.push_back(layout.group(ThreadId(id), Scope::Subgroup));
  }
  for (std::size_t id = 0; id < execution.threads.size(); ++id) {
    if (execution.threads[id].fate == Fate::Parked &&
        std::ranges::count(held_up, layout.group(ThreadId(id), Scope::Subgroup)) == 0)
      return false;
  }
  return true;
}

/// The kernel's grace period goes on for ever only while a read-side section of its kind and domain is open.
bool grace_periods_are_held_up(const Execution& execution) {
  return std::ranges::all_of(execution.events, [&](const Execution::Event& wait) {
    const Tags tags = wait.label.tags;
    if (!tags.has(Tag::Fence) || !tags.has(Tag::Failed)) return true;
    const bool has_domain = tags.has(Tag::SyncSrcu);
    const auto count = [&](Tag tag) {
      return std::ranges::count_if(execution.events, [&](const Execution::Event& event) {
        return event.label.tags.has(tag) && (!has_domain || event.address == wait.address);
      });
    };
    return has_domain ? count(Tag::SrcuLock) > count(Tag::SrcuUnlock)
                      : count(Tag::RcuLock) > count(Tag::RcuUnlock);
  });
}

}  // namespace

bool hangs(const Promises& promises, cat::Evaluator& evaluator) {
  const Execution& execution = evaluator.execution();
  const EventSet none_withheld(execution.events.size());
  return std::ranges::any_of(execution.threads, is_stuck, &Execution::Thread::fate) &&
         !execution.has_fate(Fate::Bound) && !execution.has_fate(Fate::Quit) &&
         can_repeat_for_ever(execution, repeated_events(execution), none_withheld) &&
         sleepers_stay_asleep(evaluator) && keeps_promises(execution, promises) &&
         parks_for_stuck_lanes(execution, promises.lockstep) && grace_periods_are_held_up(execution);
}

}  // namespace fenceline::questions
