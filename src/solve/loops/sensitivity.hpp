#pragma once

#include <map>

#include "solve/context.hpp"

namespace fenceline::solve {

/// What the value of each read is used for.
class Sensitivity {
 public:
  explicit Sensitivity(graph::EventGraph& graph);

  /// Whether nothing uses the value of the read, except perhaps the write of its own RMW.
  [[nodiscard]] bool is_unused(std::size_t read) const { return !uses_.contains(graph_.events[read].value); }
  /// Whether it would make a difference if the read returned `amount` less. It makes none if the thread would
  /// act the same, and the write of the read's RMW, if any, would also be `amount` less.
  Term makes_a_difference(std::size_t read, Term amount);

 private:
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  /// For the variable of a read, the largest terms that depend on it alone.
  std::map<Term, std::vector<Term>> uses_;
  /// For the read of each RMW, the value that the RMW writes.
  std::map<std::size_t, Term> written_;
  std::map<std::pair<std::size_t, Term>, Term> known_;
};

}  // namespace fenceline::solve
