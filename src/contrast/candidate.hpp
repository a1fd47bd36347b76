#pragma once

#include <optional>

#include "contrast/dialect.hpp"

namespace fenceline::contrasting {

/// A test of straight code, with one of its executions.
struct Candidate {
  struct Step {
    /// An index into `Dialect::kinds`.
    std::size_t kind = 0;
    /// How far it is from the step before: 0 in one thread, 1 in another thread, and one more for each level
    /// of groups that keeps the two apart. Groups are runs of steps.
    int distance = 0;
    std::size_t location = 0;
    /// Of a read: the step that it reads from, or else the initial write.
    std::optional<std::size_t> source;
    /// Of a write: its place in coherence is that of this among the others'.
    std::size_t rank = 0;
    /// Of a store: the read that its value is computed from.
    std::optional<std::size_t> data;
    /// Of a read: the rest of its thread runs only if it has its value.
    bool guards = false;
  };

  std::vector<Step> steps;

  /// The greatest `distance` between two steps.
  [[nodiscard]] int distance(std::size_t first, std::size_t second) const;
  /// The same test, in which each thread goes on only once it has heard from the others as it should. That is
  /// how a person keeps plain accesses from racing.
  [[nodiscard]] Candidate guarded(const Dialect& dialect) const;
  /// Those that differ from it by one weaker operation, one dependency less, or threads that are further
  /// apart. Unless `changes_scopes`, they keep its scopes and its placement, and its atomics stay so.
  [[nodiscard]] std::vector<Candidate> weakenings(const Dialect& dialect, bool changes_scopes) const;
};

/// A litmus test, whose condition is that the execution happens.
std::string text_of(const Candidate& candidate, const Dialect& dialect, const std::string& name);

}  // namespace fenceline::contrasting
