// Stop tracking the cells that the cut loops write: leave their accesses out of the graph, and let a read
// find any value that is ever written there. An execution stays consistent when it loses events, and those
// loops are now idle. So a real hang, at any depth and a livelock too, is a wait in this simpler test.

#include "explore/any_depth.hpp"

#include "explore/proofs.hpp"
#include "explore/rounds.hpp"

namespace fenceline::explore {
namespace {

constexpr std::size_t most_values = 8;
constexpr Work most_work = 200'000'000;

/// Nothing, if it runs out of work or is sure to be no proof.
std::optional<Gaps> search_untracked(const Subject& subject, const Plan& plan, const Goals& goals,
                                     Work& work) {
  auto [all, has_finished] =
      search_with(subject, plan, goals, [&](const Rounds::Outcome& outcome, const Gaps& gaps) {
        work += outcome.work;
        return !gaps.may_hang && !gaps.bound && !gaps.repeat && work <= most_work;
      });
  return has_finished ? std::optional(std::move(all)) : std::nullopt;
}

}  // namespace

bool ends_at_any_depth(const Subject& subject, const Plan& plan, const std::set<CellId>& cells,
                       const questions::Question& hang) {
  if (cells.empty() || subject.has_barriers || subject.has_waits || subject.has_special_memory ||
      subject.task.prefix || !subject.properties().closed_under_removal ||
      !subject.rules->keep_updates_whole() || !subject.properties().no_thin_air ||
      std::get<questions::Hangs>(hang).promises.lockstep)
    return false;
  Plan simpler{.limits = {plan.limits.open, plan.limits.any, 0},
               .preemption = plan.preemption,
               .reductions = {false, false, false, false}};
  for (const CellId cell : cells) simpler.untracked_cells[cell] = {subject.code.memory.cell(cell).initial};
  // The values are found as the searches go, so the last search is one that finds no new ones.
  for (Work work = 0;;) {
    const std::optional<Gaps> gaps = search_untracked(subject, simpler, {.questions = {&hang}}, work);
    if (!gaps || !Proofs(subject, simpler, *gaps).why_not_all_executions().empty()) return false;
    if (std::ranges::includes(simpler.untracked_writes, gaps->untracked_writes)) return true;
    for (const auto& [thread, cell, value] : gaps->untracked_writes) {
      simpler.untracked_writes.emplace(thread, cell, value);
      std::vector<Value>& values = simpler.untracked_cells[cell];
      if (std::ranges::count(values, value) == 0) values.push_back(value);
      if (values.size() > most_values) return false;
    }
  }
}

}  // namespace fenceline::explore
