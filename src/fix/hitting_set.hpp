#pragma once

#include <vector>

#include "fix/knob.hpp"
#include "support/deadline.hpp"

namespace fenceline::repair {

/// Finds the cheapest choice that is not within any choice known to fail, by branch and bound.
class HittingSet {
 public:
  HittingSet(const std::vector<Knob>& knobs, const Deadline& deadline) : knobs_(knobs), deadline_(deadline) {}

  /// From now on, some knob must have a feature that it lacks in `failing`. Some knob must lack one.
  void exclude(const Choice& failing);
  /// Throws `Interrupted` past the deadline.
  Choice cheapest();

 private:
  struct Option {
    std::size_t knob;
    Features any_of;
  };
  using Clause = std::vector<Option>;

  [[nodiscard]] bool is_met(const Clause& clause) const;
  /// Changes that are still to come, counted from open clauses that share no knob.
  [[nodiscard]] int least_still_to_pay(const std::vector<const Clause*>& open) const;
  void search(int cost);
  void branch(const Option& option, int cost);

  const std::vector<Knob>& knobs_;
  const Deadline& deadline_;
  /// Shortest first.
  std::vector<Clause> clauses_;
  Choice current_;
  /// For each knob, the features whose branches have been searched.
  std::vector<Features> banned_;
  Choice best_;
  int best_cost_ = 0;
  /// The last optimum. Clauses are only added, so nothing is cheaper.
  int floor_ = 0;
};

}  // namespace fenceline::repair
