#pragma once

#include "solve/loops/sensitivity.hpp"

namespace fenceline::solve {

/// Says which events notice a repeated iteration. One that none notices can be taken out of an execution, and
/// the rest of that stays as it was.
class Notice {
 public:
  explicit Notice(Solver& solver);

  /// For each event outside the iteration that may notice it, when it does.
  using Witnesses = std::map<std::size_t, Term>;
  /// Nothing, if its writes cannot be told apart by their addresses.
  std::optional<Witnesses> witnesses(const graph::Repeat& repeat);

 private:
  /// The writes of one iteration to one address, in order.
  using Writes = std::vector<std::size_t>;

  void add_witnesses(const graph::Repeat& repeat, const Writes& writes, Witnesses& witnesses);
  [[nodiscard]] bool is_ignored(const Event& write) const;
  /// After each write, by how much they have changed the cell so far, if the iteration `repeats`.
  std::vector<Term> running_changes(const Writes& writes, Term repeats);
  Term takes_back(const Writes& writes, Term total);
  Term passes_synchronization_on(const Writes& writes, std::size_t store);
  Term sees_at_least(std::size_t read, std::size_t write);
  Term minds_the_change(std::size_t read, const Writes& writes, const std::vector<Term>& changes);
  Term comes_between(std::size_t other, const Writes& writes);

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  Sensitivity sensitivity_;
};

}  // namespace fenceline::solve
