#include "check/hardware/progress.hpp"

#include <algorithm>
#include <map>

namespace fenceline::checks {
namespace {

using questions::Hangs;
using questions::Promises;

/// Whether two threads share a group of the level `outer`, but none of the level `inner`.
bool is_divided(const TestLayout& layout, Scope outer, Scope inner) {
  std::map<int, ThreadId> first_members;
  for (std::size_t index = 0; index < layout.threads.size(); ++index) {
    const ThreadId thread(index);
    const ThreadId first = first_members.try_emplace(layout.group(thread, outer), thread).first->second;
    if (first != thread && !layout.together(first, thread, inner)) return true;
  }
  return false;
}

/// The test must end under the fair scheduler.
std::map<Scheduler, Verdict> hang_by_scheduler(const Context& context) {
  std::map<Scheduler, Verdict> hang = {{Scheduler::Fair, Verdict::No}};
  // What ends under a scheduler ends under any that promises more.
  const auto settle = [&](Scheduler scheduler, std::initializer_list<Scheduler> weaker) {
    const bool ends =
        std::ranges::any_of(weaker, [&](Scheduler other) { return hang[other] == Verdict::No; });
    hang[scheduler] = ends ? Verdict::No : context.ask(Hangs{{scheduler}});
  };
  settle(Scheduler::Unfair, {});
  settle(Scheduler::Obe, {Scheduler::Unfair});
  settle(Scheduler::Hsa, {Scheduler::Unfair});
  settle(Scheduler::HsaObe, {Scheduler::Obe, Scheduler::Hsa});
  settle(Scheduler::Lobe, {Scheduler::Obe});
  return hang;
}

}  // namespace

Promises promises_of(const Options& options) {
  return {options.scheduler.value(), options.subgroup_scheduler.value(), options.lockstep.value()};
}

void survey_progress(const Context& context, Verdict hang, ProgressNeeds& needs) {
  const bool settles_fair = hang == Verdict::No || promises_of(context.options) == Promises();
  if ((settles_fair ? hang : context.ask(Hangs())) != Verdict::No) return;

  const TestLayout& layout = context.lowered.layout();
  if (context.engine->coverage().has_waiting_loops && is_divided(layout, Scope::System, Scope::Workgroup)) {
    const std::map<Scheduler, Verdict> verdicts = hang_by_scheduler(context);
    needs.schedulers.assign(verdicts.begin(), verdicts.end());
  }
  if (context.program.traits.subgroups == Traits::Subgroups::Unstated) return;
  if (is_divided(layout, Scope::Subgroup, Scope::None))
    needs.lockstep = context.ask(Hangs{{.lockstep = true}});
  if (is_divided(layout, Scope::Workgroup, Scope::Subgroup))
    needs.unfair_subgroups = context.ask(Hangs{{.subgroups = Scheduler::Unfair}});
}

}  // namespace fenceline::checks
