#pragma once

#include "check/hangs/repetition.hpp"

namespace fenceline::checks {

/// Whether a thread can stop in a loop or a sleep.
bool has_waiters(const graph::EventGraph& graph);

/// `deadlock_prone`: whether threads wait for ever if some of their writes sink below their waiting loops.
class Reordering {
 public:
  explicit Reordering(Solver& solver, Aim aim = Aim::Witness);

  [[nodiscard]] Term goal() const { return goal_; }
  /// The goal, where one of the writes is the release of a lock.
  [[nodiscard]] Term goal_with_lock() const { return goal_with_lock_; }

  /// A write that is withheld from the read of a waiter.
  struct Denial {
    EventId write;
    EventId read;
    bool releases_lock = false;
  };
  /// Those of an execution that meets a goal, one for each thread that withholds from another.
  [[nodiscard]] std::vector<Denial> denials(const Execution& witness) const;

 private:
  Term may_be_withheld(std::size_t write);
  void add_conditions(std::size_t event, std::vector<Term>& needs);
  Term releases_lock(std::size_t write, std::size_t waiter);

  /// A denial that may happen, and whether it is of a lock.
  struct Candidate {
    EventId write;
    EventId read;
    Term when;
    Term releases_lock;
  };

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  Repetition repetition_;
  /// For each event. Each is a free variable, or `never`.
  std::vector<Term> withheld_;
  /// For each read of a waiting loop or of `atomic::wait`, the first event of its iteration.
  std::map<std::size_t, std::size_t> waits_from_;
  std::vector<Candidate> candidates_;
  Term goal_ = graph::never;
  Term goal_with_lock_ = graph::never;
};

}  // namespace fenceline::checks
