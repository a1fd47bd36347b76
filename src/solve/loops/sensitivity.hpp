#pragma once

#include <map>

#include "solve/context.hpp"

namespace fenceline::solve {

/// What the value of each read is used for.
class Sensitivity {
 public:
  explicit Sensitivity(graph::EventGraph& graph);

  /// Nothing uses its value, but perhaps the write of its own RMW.
  [[nodiscard]] bool is_unused(std::size_t read) const { return !uses_.contains(graph_.events[read].value); }
  /// Whether it makes a difference if the read finds `amount` less. It makes none if its thread does the
  /// same, and its RMW writes as much less.
  Term minds(std::size_t read, Term amount);

 private:
  graph::EventGraph& graph_;
  graph::Terms& terms_;
  /// For the variable of a read, the largest terms that depend on it alone.
  std::map<Term, std::vector<Term>> uses_;
  /// For the read of an RMW, what that writes.
  std::map<std::size_t, Term> written_;
  std::map<std::pair<std::size_t, Term>, Term> known_;
};

}  // namespace fenceline::solve
