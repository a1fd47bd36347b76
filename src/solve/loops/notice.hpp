#pragma once

#include "solve/loops/sensitivity.hpp"

namespace fenceline::solve {

/// Says which events notice a repeat: those that would act differently without that iteration. A repeat that
/// no event notices can be taken out of an execution, and the rest of the execution stays as it was.
class Notice {
 public:
  explicit Notice(Solver& solver);

  /// Maps each event outside the iteration that may notice it to the condition under which it does.
  using Noticers = std::map<std::size_t, Term>;
  /// Returns nothing if two writes of the repeat may or may not be to the same cell, depending on values.
  std::optional<Noticers> noticers(const graph::Repeat& repeat);

 private:
  /// The writes of one iteration to one address, in order.
  using Writes = std::vector<std::size_t>;

  void add_noticers(const graph::Repeat& repeat, const Writes& writes, Noticers& noticers);
  [[nodiscard]] bool is_ignored(const Event& write) const;
  /// For each of `writes`, the total change that it and the earlier ones have made to the cell, given that
  /// `repeats` is true.
  std::vector<Term> running_changes(const Writes& writes, Term repeats);
  /// Whether the writes leave the cell as they found it, with a `total` change of 0. Each must also have
  /// every thread in its scope, and be an RMW or pass synchronization on.
  Term takes_back(const Writes& writes, Term total);
  Term passes_synchronization_on(const Writes& writes, std::size_t store);
  /// Whether `read` reads from `write`, or from a write that follows it in coherence.
  Term sees_at_least(std::size_t read, std::size_t write);
  /// Whether `read` sees the cell between the first of `writes` and the last, and the change so far makes a
  /// difference to it.
  Term is_affected_in_between(std::size_t read, const Writes& writes, const std::vector<Term>& changes);
  /// Whether the write `other` falls among `writes` in coherence, or is undone by one of them.
  Term comes_between(std::size_t other, const Writes& writes);

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  Sensitivity sensitivity_;
};

}  // namespace fenceline::solve
