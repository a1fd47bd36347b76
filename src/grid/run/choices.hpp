#pragma once

#include "grid/code/facts.hpp"

namespace fenceline::grid {

/// The choices of one run, in order. The next run repeats them up to the last that has an option left.
///
/// Some options are added only when a later part of some run shows that they could matter.
class Choices {
 public:
  struct Taken {
    /// Below the number of options that were offered, unless it is an added one.
    Index option = 0;
    /// The added option that has no value: to wait, to halt, or to take the other arm first.
    bool is_added = false;
    /// The value of an added option that guesses.
    std::optional<std::uint64_t> guess;
  };

  /// `choice` counts from 0 in each run.
  Taken take(Index choice, Index options) {
    if (choice == made_.size()) made_.push_back({.options = options});
    const Choice& one = made_[choice];
    if (one.taken < options) return {one.taken};
    const std::optional<std::uint64_t>& guess = one.added[one.taken - options];
    return {one.taken, !guess, guess};
  }

  void add_option(Index choice, std::optional<std::uint64_t> guess = std::nullopt) {
    if (choice == none) return;
    auto& added = made_[choice].added;
    if (std::ranges::find(added, guess) == added.end()) added.push_back(guess);
  }

  /// Moves on to the next run, and returns the choice in which that differs. It is `none` if all are done.
  Index advance() {
    for (; !made_.empty(); made_.pop_back()) {
      if (Choice& last = made_.back(); ++last.taken < last.options + last.added.size()) return made_.size() - 1;
    }
    return none;
  }

  /// A rough estimate of the share of all runs that come before this one.
  [[nodiscard]] double progress() const {
    double done = 0;
    double share = 1;
    for (const Choice& one : made_) {
      share /= static_cast<double>(std::max<std::size_t>(1, one.options + one.added.size()));
      done += share * one.taken;
    }
    return done + share;
  }

 private:
  struct Choice {
    Index taken = 0;
    Index options = 0;
    std::vector<std::optional<std::uint64_t>> added;
  };

  std::vector<Choice> made_;
};

}  // namespace fenceline::grid
