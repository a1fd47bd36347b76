#include "explore/search/walk.hpp"

#include "support/hash.hpp"

namespace fenceline::explore {
namespace {

/// The subtrees that lie so many detours from the first path are dealt out to the parts of a search. Each
/// part walks the tree above them.
constexpr std::size_t detours_to_a_share = 5;

}  // namespace

void Walk::restart() {
  state_.restart();
  forks_.cut(0);
  options_.cut(0);
  turn_ = steps_.first_turn();
}

/// Follows the path, and then first options. Returns whether that leads to a leaf.
bool Walk::descend(std::span<const std::uint32_t> path) {
  while (turn_.stage != Turn::Stage::Leaf) {
    const auto first = static_cast<std::uint32_t>(options_.size());
    steps_.list(turn_, options_);
    const auto end = static_cast<std::uint32_t>(options_.size());
    if (end - first < 2) {
      if (end == first || !steps_.take(options_.pop(), turn_)) return false;
      continue;
    }
    for (std::size_t left = end - first; random_ && left > 1; --left)
      std::swap(options_[first + left - 1], options_[first + (*random_)() % left]);
    const std::uint32_t number = forks_.size() < path.size() ? path[forks_.size()] : 0;
    forks_.push({turn_, state_.mark(), first, first + number, end});
    if (!take_at_last_fork()) return false;
  }
  return true;
}

inline bool Walk::take_at_last_fork() {
  const Fork& fork = forks_.back();
  if (state_.plan.part && fork.taken > fork.first && !is_in_own_part(false)) return false;
  return steps_.take(options_[fork.taken], turn_);
}

/// Goes to the next option of the deepest fork that has one, without taking it.
bool Walk::back_up(std::size_t fixed) {
  for (; forks_.size() > fixed; forks_.pop()) {
    Fork& fork = forks_.back();
    if (++fork.taken == fork.end) continue;
    options_.cut(fork.end);
    state_.undo_to(fork.mark);
    turn_ = fork.turn;
    return true;
  }
  return false;
}

bool Walk::is_in_own_part(bool is_leaf) const {
  std::array<std::uint64_t, detours_to_a_share> detours{};
  std::size_t count = 0;
  for (std::size_t depth = 0; depth < forks_.size(); ++depth) {
    const std::uint32_t number = forks_[depth].taken - forks_[depth].first;
    if (number > 0 && count == detours.size()) return true;
    if (number > 0) detours[count++] = depth << 32U | number;
  }
  const Part& part = *state_.plan.part;
  return (count < detours.size() && !is_leaf) || hash_of(detours) % part.count == part.index - 1;
}

std::vector<Region> Walk::visit(const Region& region, Work work, bool may_split, const AtLeaf& at_leaf) {
  random_.reset();
  restart();
  const bool has_parts = state_.plan.part.has_value();
  for (bool is_at_leaf = descend(region.path);; is_at_leaf = take_at_last_fork() && descend({})) {
    const bool goes_on = !is_at_leaf || (has_parts && !is_in_own_part(true)) || at_leaf();
    if (!back_up(region.fixed)) return {};
    if (!goes_on || state_.work >= work) return rest(region.fixed, may_split);
  }
}

/// The second region has the other options of the highest fork that has any, which tend to hold the most.
std::vector<Region> Walk::rest(std::size_t fixed, bool may_split) const {
  Region near{.fixed = fixed};
  for (const Fork& fork : forks_) near.path.push_back(fork.taken - fork.first);
  for (std::size_t depth = fixed; may_split && depth < forks_.size(); ++depth) {
    if (forks_[depth].taken + 1 == forks_[depth].end) continue;
    Region far{{near.path.begin(), near.path.begin() + depth + 1}, depth};
    ++far.path.back();
    near.fixed = depth + 1;
    return {near, far};
  }
  return {near};
}

void Walk::sample(std::uint64_t seed, Work work, const AtLeaf& at_leaf) {
  random_.emplace(seed);
  restart();
  for (bool is_at_leaf = descend({}); !is_at_leaf; is_at_leaf = take_at_last_fork() && descend({})) {
    if (!back_up(0) || state_.work >= work) return;
  }
  at_leaf();
}

Walk::Size Walk::estimate(std::uint64_t seed, Work work) {
  std::minstd_rand random(hash_of(std::array{seed}) % INT32_MAX);
  restart();
  Size size;
  double width = 1;
  while (turn_.stage != Turn::Stage::Leaf && state_.work < work) {
    const Work before = state_.work;
    options_.cut(0);
    steps_.list(turn_, options_);
    // Options that end at once are not counted, which makes the guesses vary less.
    const State::Mark mark = state_.mark();
    std::size_t live = 0;
    for (const Option& option : options_) {
      Turn turn = turn_;
      if (steps_.take(option, turn)) options_[live++] = option;
      state_.undo_to(mark);
    }
    size.work += width * static_cast<double>(state_.work - before);
    if (live == 0) return size;
    width *= static_cast<double>(live);
    steps_.take(options_[random() % live], turn_);
  }
  size.leaves = width;
  return size;
}

}  // namespace fenceline::explore
