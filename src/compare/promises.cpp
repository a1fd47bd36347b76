// Promises are only partly ordered: a test may end if its workgroups start in order, or else if its subgroups
// are large. So a test can have several weakest ones.

#include "compare/promises.hpp"

#include <algorithm>

#include "compare/agreement.hpp"

namespace fenceline {
namespace {

Verdict worse_of(Verdict first, Verdict second) {
  return first == Verdict::Yes || second == Verdict::No ? first : second;
}

/// Whether the test has a violation on hardware that keeps `promise`, and has the size of this `column`.
Verdict fails(const Portability& table, const Promise& promise, std::size_t column) {
  Verdict verdict = Verdict::No;
  if (!table.results.empty()) {
    const Result& result = table.results[column];
    verdict = result.has_violation() ? Verdict::Yes : result.has_unknown() ? Verdict::Unknown : Verdict::No;
  }
  for (const Portability::HangRow& row : table.hangs) {
    if (row.scheduler == promise.scheduler && row.subgroup_scheduler == promise.subgroup_scheduler &&
        (row.lockstep ? promise.lockstep : promise.independent_lanes))
      verdict = worse_of(verdict, row.hang[column]);
  }
  return verdict;
}

bool implies(const Promise& strong, const Promise& weak) {
  return promises_as_much(strong.scheduler, weak.scheduler) &&
         promises_as_much(strong.subgroup_scheduler, weak.subgroup_scheduler) &&
         (weak.lockstep || !strong.lockstep) && (weak.independent_lanes || !strong.independent_lanes) &&
         std::ranges::includes(weak.subgroup_sizes, strong.subgroup_sizes);
}

/// Every promise that the table has answers for, without its sizes.
std::vector<Promise> promises_tried(const Portability& table) {
  const bool has_both_ways = std::ranges::any_of(table.hangs, &Portability::HangRow::lockstep) &&
                             !std::ranges::all_of(table.hangs, &Portability::HangRow::lockstep);
  std::vector<Promise> all;
  for (const Portability::HangRow& row : table.hangs) {
    all.push_back({row.scheduler, row.subgroup_scheduler, row.lockstep, !row.lockstep});
    if (has_both_ways && row.lockstep) all.push_back({row.scheduler, row.subgroup_scheduler, true, true});
  }
  return all;
}

/// With `hopeful`, an unknown answer counts as a good one.
std::vector<Promise> weakest_promises(const Portability& table, bool hopeful) {
  std::vector<Promise> enough = promises_tried(table);
  for (Promise& promise : enough) {
    for (std::size_t column = 0; column < table.subgroup_sizes.size(); ++column) {
      const Verdict verdict = fails(table, promise, column);
      if (verdict == Verdict::No || (hopeful && verdict == Verdict::Unknown))
        promise.subgroup_sizes.push_back(table.subgroup_sizes[column]);
    }
  }
  std::erase_if(enough, [](const Promise& promise) { return promise.subgroup_sizes.empty(); });
  std::vector<Promise> weakest;
  for (const Promise& promise : enough) {
    const auto is_weaker = [&](const Promise& other) { return other != promise && implies(promise, other); };
    if (std::ranges::none_of(enough, is_weaker)) weakest.push_back(promise);
  }
  return weakest;
}

}  // namespace

// `lobe` does not imply `hsa`: it lets one queue family wait to start while another runs.
bool promises_as_much(Scheduler strong, Scheduler weak) {
  if (strong == weak || strong == Scheduler::Fair || weak == Scheduler::Unfair) return true;
  if (strong == Scheduler::HsaObe) return weak == Scheduler::Obe || weak == Scheduler::Hsa;
  return strong == Scheduler::Lobe && weak == Scheduler::Obe;
}

void weigh_promises(Portability& portability) {
  portability.weakest = weakest_promises(portability, /*hopeful=*/false);
  portability.weakest_is_proved = portability.weakest == weakest_promises(portability, /*hopeful=*/true);
  Verdict verdict = Verdict::No;
  for (std::size_t column = 0; column < portability.subgroup_sizes.size(); ++column) {
    if (std::ranges::count(portability.assumed.subgroup_sizes, portability.subgroup_sizes[column]) > 0)
      verdict = worse_of(verdict, fails(portability, portability.assumed, column));
  }
  portability.fails_as_assumed = verdict;
}

Agreement Portability::agreement() const {
  if (results.empty() && hangs.empty()) return Agreement::Undecided;
  std::vector<Verdict> verdicts;
  for (const HangRow& row : hangs) verdicts.insert(verdicts.end(), row.hang.begin(), row.hang.end());
  Agreement worst = agreement_of(verdicts);
  std::vector<const Result*> by_size;
  by_size.reserve(results.size());
  for (const Result& result : results) by_size.push_back(&result);
  for (const ComparedVerdict& row : compare_verdicts(by_size)) worst = std::max(worst, row.agreement);
  return worst;
}

}  // namespace fenceline
