#include "fix/hitting_set.hpp"

#include <algorithm>
#include <limits>

namespace fenceline::repair {

void HittingSet::exclude(const Choice& failing) {
  Clause clause;
  for (std::size_t i = 0; i < knobs_.size(); ++i) {
    const Features missing = knobs_[i].positions.back().features & ~knobs_[i].positions[failing[i]].features;
    if (missing != 0) clause.push_back({i, missing});
  }
  const auto place = std::ranges::upper_bound(clauses_, clause.size(), {}, &Clause::size);
  clauses_.insert(place, std::move(clause));
}

Choice HittingSet::cheapest() {
  current_.assign(knobs_.size(), 0);
  banned_.assign(knobs_.size(), 0);
  best_cost_ = std::numeric_limits<int>::max();
  search(0);
  floor_ = best_cost_;
  return best_;
}

bool HittingSet::is_met(const Clause& clause) const {
  return std::ranges::any_of(clause, [&](const Option& option) {
    return (knobs_[option.knob].positions[current_[option.knob]].features & option.any_of) != 0;
  });
}

int HittingSet::least_still_to_pay(const std::vector<const Clause*>& open) const {
  std::vector<bool> counted(knobs_.size());
  int total = 0;
  for (const Clause* const clause : open) {
    const auto overlaps = [&](const Option& option) {
      return counted[option.knob] || current_[option.knob] != 0;
    };
    if (std::ranges::any_of(*clause, overlaps)) continue;
    int least = std::numeric_limits<int>::max();
    for (const Option& option : *clause) {
      counted[option.knob] = true;
      const std::vector<Knob::Position>& positions = knobs_[option.knob].positions;
      const auto helps = [&](const Knob::Position& position) {
        return (position.features & option.any_of) != 0;
      };
      least = std::min(least, std::ranges::find_if(positions, helps)->cost);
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
    banned_[option.knob] |= option.any_of;
  }
  banned_ = banned;
}

/// Tries each least position of the knob that meets the option and keeps what the knob has.
void HittingSet::branch(const Option& option, int cost) {
  const std::vector<Knob::Position>& positions = knobs_[option.knob].positions;
  const std::size_t from = current_[option.knob];
  std::vector<Features> tried;
  for (std::size_t next = from + 1; next < positions.size(); ++next) {
    const Features features = positions[next].features;
    const auto within = [&](Features other) { return includes(features, other); };
    if ((features & option.any_of) == 0 || (features & banned_[option.knob]) != 0) continue;
    if (!within(positions[from].features) || std::ranges::any_of(tried, within)) continue;
    tried.push_back(features);
    current_[option.knob] = next;
    search(cost + positions[next].cost - positions[from].cost);
  }
  current_[option.knob] = from;
}

}  // namespace fenceline::repair
