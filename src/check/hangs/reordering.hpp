#pragma once

#include "check/hangs/repetition.hpp"

namespace fenceline::checks {

/// `deadlock_prone`: whether threads wait for ever if some of their writes sink below their waiting loops.
class Reordering {
 public:
  explicit Reordering(Solver& solver);

  Term goal();

  /// A write that is withheld from the read of a waiter.
  struct Denial {
    EventId write;
    EventId read;
  };
  /// Those of an execution that meets the goal, one for each thread that withholds from another.
  [[nodiscard]] std::vector<Denial> denials(const Execution& execution) const;

 private:
  Term may_be_withheld(std::size_t write);

  Solver& solver_;
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  Repetition repetition_;
  /// For each event. Each is a free variable, or `never`.
  std::vector<Term> withheld_;
};

}  // namespace fenceline::checks
