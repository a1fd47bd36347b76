#pragma once

#include <functional>
#include <random>

#include "explore/search/steps.hpp"

namespace fenceline::explore {

/// A part of the search tree that is still to be visited. It starts at the node that `path` leads to, and
/// goes on depth first until the path's first `fixed` choices would have to change.
struct Region {
  /// The number of the option at each node that has several.
  std::vector<std::uint32_t> path;
  std::size_t fixed = 0;
};

/// Walks the search tree. It holds one path at a time, so its memory does not grow with the executions.
class Walk {
 public:
  /// Looks at the state, and says whether to go on.
  using AtLeaf = std::function<bool()>;

  explicit Walk(State& state) : state_(state), steps_(state) {}

  /// Visits leaves until the state's work reaches `work`, or the visitor stops it. Returns what is left, in
  /// two regions if `may_split` and it can.
  std::vector<Region> visit(const Region& region, Work work, bool may_split, const AtLeaf& at_leaf);
  /// Visits one leaf, by random choices, unless the state's work reaches `work` first.
  void sample(std::uint64_t seed, Work work, const AtLeaf& at_leaf);

  struct Size {
    double leaves = 0;
    double work = 0;
  };
  /// Guesses the size of the whole tree from one random path (Knuth, "Estimating the Efficiency of Backtrack
  /// Programs", 1975). The mean of many guesses is right, and most are too small. It stops short when the
  /// state's work reaches `work`.
  Size estimate(std::uint64_t seed, Work work);

 private:
  /// A node with several options.
  struct Fork {
    Turn turn;
    State::Mark mark;
    /// Indices into `options_`.
    std::uint32_t first = 0;
    std::uint32_t taken = 0;
    std::uint32_t end = 0;
  };

  void restart();
  bool descend(std::span<const std::uint32_t> path);
  bool back_up(std::size_t fixed);
  bool take_at_last_fork();
  [[nodiscard]] bool is_in_own_part(bool is_leaf) const;
  [[nodiscard]] std::vector<Region> rest(std::size_t fixed, bool may_split) const;

  State& state_;
  Steps steps_;
  Turn turn_;
  Stack<Fork> forks_;
  Stack<Option> options_;
  /// If it is there, options are taken in a random order.
  std::optional<std::mt19937_64> random_;
};

}  // namespace fenceline::explore
