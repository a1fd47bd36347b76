#pragma once

#include "grid/run/log.hpp"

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
    std::optional<Guess> guess;
  };

  /// With a seed other than 0, the first run takes some options at random.
  explicit Choices(std::uint64_t seed) : seed_(seed) {}

  /// `choice` counts from 0 in each run.
  Taken take(Index choice, Index options) {
    if (choice == made_.size()) {
      const std::uint64_t random = mix(seed_, choice) >> 16U;
      made_.push_back(
          {.taken = seed_ % 4 < 2 || random % 4 != 0 ? 0 : static_cast<Index>(random / 4 % options),
           .options = options});
    }
    const Choice& one = made_[choice];
    if (one.options != options) throw InternalError("a run does not repeat the one before it");
    if (one.taken < options) return {one.taken};
    const std::optional<Guess>& guess = one.added[one.taken - options];
    return {one.taken, !guess, guess};
  }

  void add_option(Index choice, std::optional<Guess> guess = std::nullopt) {
    if (choice == none) return;
    auto& added = made_[choice].added;
    if (std::ranges::find(added, guess) == added.end()) added.push_back(guess);
  }

  /// Moves on to the next run, and returns the choice in which that differs. It is `none` if all are done.
  Index advance() {
    for (; !made_.empty(); made_.pop_back()) {
      if (Choice& last = made_.back(); ++last.taken < last.options + last.added.size())
        return made_.size() - 1;
    }
    return none;
  }

  [[nodiscard]] std::size_t added_options(Index choice) const { return made_[choice].added.size(); }
  /// Whether a choice has more than one option, as far as is known.
  [[nodiscard]] bool is_open(Index choice) const {
    return choice != none && made_[choice].options + made_[choice].added.size() > 1;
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
    std::vector<std::optional<Guess>> added;
  };

  std::uint64_t seed_;
  std::vector<Choice> made_;
};

}  // namespace fenceline::grid
