#pragma once

#include "solve/hangs/repetition.hpp"

namespace fenceline::solve {

/// Whether some thread stops in a waiting loop or in a sleep.
Term some_thread_waits(graph::EventGraph& graph);

/// `deadlock_prone`: whether threads wait for ever if some of their writes sink below their waiting loops.
class Reordering {
 public:
  explicit Reordering(Solver& solver, Aim aim = Aim::Witness);

  [[nodiscard]] Term goal_of(const questions::Reorders& question) const {
    return question.needs_lock ? goal_with_lock_ : goal_;
  }

 private:
  Term may_be_withheld(std::size_t write);
  void add_conditions(std::size_t event, std::vector<Term>& needs);
  /// Whether `write` releases a lock that the read `waiter` waits for. questions/README.md lists what
  /// counts as a lock.
  Term releases_lock(std::size_t write, std::size_t waiter);

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  Repetition repetition_;
  /// For each event, whether it is withheld: a free variable, or `never`.
  std::vector<Term> withheld_;
  /// See `EventGraph::waiting_reads`.
  std::map<std::size_t, std::size_t> waits_from_;
  /// For each write and each waiter's read that it may be withheld from, whether it is; and whether the write
  /// also releases a lock.
  std::vector<Term> denials_;
  std::vector<Term> denials_of_locks_;
  Term goal_ = graph::never;
  Term goal_with_lock_ = graph::never;
};

}  // namespace fenceline::solve
