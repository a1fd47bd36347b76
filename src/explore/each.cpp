// A later plan has the executions of the earlier ones too, and none may be visited twice. So each plan gets a
// short try first, and the visits are made under the last. If that turns out to fall short, they are not all.

#include "explore/each.hpp"

#include "explore/proofs.hpp"
#include "explore/rounds.hpp"

namespace fenceline::explore {
namespace {

constexpr Work work_of_a_try = 50'000'000;

}  // namespace

bool visit_each(const Subject& subject, const questions::Ends& ending,
                const questions::Engine::Visitor& visit) {
  const Goals counting{.wants_count = true};
  Plan plan = first_plan(subject, counting);
  while (true) {
    Work work = 0;
    const auto is_short = [&](const Rounds::Outcome& outcome, const Gaps&) {
      return (work += outcome.work) < work_of_a_try;
    };
    const auto [gaps, has_finished] = search_with(subject, plan, counting, is_short);
    std::optional<Plan> next = Proofs(subject, plan, gaps).next_plan(counting, has_finished);
    if (!next) break;
    plan = std::move(*next);
  }
  const Options& options = subject.task.options;
  plan.part = options.part;
  const auto [gaps, has_finished] =
      search_with(subject, plan, {.each = &ending}, [&](const Rounds::Outcome& outcome, const Gaps&) {
        return std::ranges::all_of(outcome.findings.executions, visit);
      });
  return has_finished && !options.part && !options.sample &&
         Proofs(subject, plan, gaps).why_not_counted().empty();
}

}  // namespace fenceline::explore
