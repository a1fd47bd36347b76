#pragma once

#include <vector>

#include "fix/edit_point.hpp"
#include "support/deadline.hpp"

namespace fenceline::fixes {

/// Finds the cheapest candidate that is somewhere stronger than each of those known to fail, by branch and
/// bound.
class HittingSet {
 public:
  HittingSet(const std::vector<EditPoint>& points, const Deadline& deadline)
      : points_(points), deadline_(deadline) {}

  /// From now on, some edit point must have a feature that it lacks in `failing`, which must not be the
  /// strongest candidate.
  void exclude(const Candidate& failing);
  /// Throws `Interrupted` past the deadline.
  Candidate cheapest();

 private:
  /// One way to meet a clause: give the edit point one of these features.
  struct Option {
    std::size_t point;
    Features any_of;
  };
  using Clause = std::vector<Option>;

  [[nodiscard]] bool is_met(const Clause& clause) const;
  /// A lower bound on what the open clauses will cost: those that share no edit point need a change each.
  [[nodiscard]] int least_still_to_pay(const std::vector<const Clause*>& open) const;
  void search(int cost);
  void branch(const Option& option, int cost);

  const std::vector<EditPoint>& points_;
  const Deadline& deadline_;
  /// Shortest first.
  std::vector<Clause> clauses_;
  Candidate current_;
  /// For each point, the features that it may not get, since the candidates with them have been searched.
  std::vector<Features> banned_;
  Candidate best_;
  int best_cost_ = 0;
  /// The last optimum. Clauses are only added, so nothing is cheaper.
  int floor_ = 0;
};

}  // namespace fenceline::fixes
