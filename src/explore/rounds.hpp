#pragma once

#include <memory>

#include "explore/leaves/judge.hpp"
#include "explore/search/walk.hpp"

namespace fenceline::explore {

/// One search, spread over threads in such a way that their number changes nothing but the time.
///
/// What is left of the tree is a list of regions. In a round, each region gets the same amount of work, and
/// what is left of it may be split in two. The results are taken in the order of the list. So all that the
/// search finds, and when, depends on work alone.
class Rounds {
 public:
  /// What one region has come to in one round.
  struct Outcome {
    Findings findings;
    Gaps gaps;
    Work work = 0;
    std::vector<Region> rest;
  };

  /// The subject and the plan must outlive it.
  Rounds(const Subject& subject, const Plan& plan);
  ~Rounds();

  [[nodiscard]] bool is_finished() const { return regions_.empty(); }
  /// Runs one round. `take` is called on this thread, and says whether to go on; if not, the search is of no
  /// further use. Throws `Error` if the test has too many events, and `Interrupted`.
  void run(const Goals& goals, const std::function<bool(Outcome&)>& take);

  /// The sum of some guesses at the size of the tree.
  struct Guessed {
    Walk::Size sum;
    std::size_t paths = 0;
  };
  /// Adds guesses until they have taken this much work, and returns the mean of all.
  Walk::Size estimate(Work work, Guessed& guessed);

 private:
  struct Worker;

  template <typename Task>
  auto with_enough_slots(std::size_t worker, const Task& task);
  Outcome visit(std::size_t worker, const Region& region, const Goals& goals, bool may_split);
  std::vector<Outcome> visit_in_parallel(std::size_t threads, const Goals& goals);
  [[nodiscard]] bool may_split(std::size_t index) const;

  const Subject& subject_;
  const Plan& plan_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Region> regions_;
};

/// Runs rounds for as long as `take` says to go on, given an outcome and the gaps so far. Returns the gaps,
/// and whether the search was finished.
std::pair<Gaps, bool> search_with(const Subject& subject, const Plan& plan, const Goals& goals,
                                  const std::function<bool(const Rounds::Outcome&, const Gaps&)>& take);

}  // namespace fenceline::explore
