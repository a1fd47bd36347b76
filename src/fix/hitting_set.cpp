#include "fix/hitting_set.hpp"

#include <algorithm>
#include <limits>

namespace fenceline::fixes {

void HittingSet::exclude(const Candidate& failing) {
  Clause clause;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const Features missing =
        points_[i].alternatives.back().features & ~points_[i].alternatives[failing[i]].features;
    if (missing != 0) clause.push_back({i, missing});
  }
  const auto place = std::ranges::upper_bound(clauses_, clause.size(), {}, &Clause::size);
  clauses_.insert(place, std::move(clause));
}

Candidate HittingSet::cheapest() {
  current_.assign(points_.size(), 0);
  banned_.assign(points_.size(), 0);
  best_cost_ = std::numeric_limits<int>::max();
  search(0);
  floor_ = best_cost_;
  return best_;
}

bool HittingSet::is_met(const Clause& clause) const {
  return std::ranges::any_of(clause, [&](const Option& option) {
    return (points_[option.point].alternatives[current_[option.point]].features & option.any_of) != 0;
  });
}

int HittingSet::least_still_to_pay(const std::vector<const Clause*>& open) const {
  std::vector<bool> counted(points_.size());
  int total = 0;
  for (const Clause* const clause : open) {
    const auto overlaps = [&](const Option& option) {
      return counted[option.point] || current_[option.point] != 0;
    };
    if (std::ranges::any_of(*clause, overlaps)) continue;
    int least = std::numeric_limits<int>::max();
    for (const Option& option : *clause) {
      counted[option.point] = true;
      const std::vector<EditPoint::Alternative>& alternatives = points_[option.point].alternatives;
      const auto helps = [&](const EditPoint::Alternative& alternative) {
        return (alternative.features & option.any_of) != 0;
      };
      least = std::min(least, std::ranges::find_if(alternatives, helps)->cost);
    }
    total += least;
  }
  return total;
}

void HittingSet::search(int cost) {
  deadline_.poll();
  std::vector<const Clause*> open;
  for (const Clause& clause : clauses_) {
    if (!is_met(clause)) open.push_back(&clause);
  }
  if (best_cost_ <= floor_ || cost + least_still_to_pay(open) >= best_cost_) return;
  if (open.empty()) {
    best_ = current_;
    best_cost_ = cost;
    return;
  }
  const std::vector<Features> banned = banned_;
  for (const Option& option : *open.front()) {
    branch(option, cost);
    banned_[option.point] |= option.any_of;
  }
  banned_ = banned;
}

/// Tries each weakest alternative that meets the option and keeps the features that the edit point has.
void HittingSet::branch(const Option& option, int cost) {
  const std::vector<EditPoint::Alternative>& alternatives = points_[option.point].alternatives;
  const std::size_t from = current_[option.point];
  std::vector<Features> tried;
  for (std::size_t next = from + 1; next < alternatives.size(); ++next) {
    const Features features = alternatives[next].features;
    const auto within = [&](Features other) { return includes(features, other); };
    if ((features & option.any_of) == 0 || (features & banned_[option.point]) != 0) continue;
    if (!within(alternatives[from].features) || std::ranges::any_of(tried, within)) continue;
    tried.push_back(features);
    current_[option.point] = next;
    search(cost + alternatives[next].cost - alternatives[from].cost);
  }
  current_[option.point] = from;
}

}  // namespace fenceline::fixes
