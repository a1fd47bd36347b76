#pragma once

#include <set>
#include <vector>

#include "program/program.hpp"

namespace fenceline::fixes {

/// An access, fence or barrier, with all about it that a change by `fix` can affect. Steps name each other by
/// their index in the outline, whose size stands for the end of the thread.
struct OutlineStep {
  /// The index of its alternative in `Operation`.
  std::size_t kind = 0;
  Mode mode;
  /// Of a compare-exchange.
  Mode on_failure;
  /// The steps that can be the next to run.
  std::set<std::size_t> next;
  std::set<std::size_t> unsequenced;

  friend bool operator==(const OutlineStep&, const OutlineStep&) = default;
};

/// A body without what it computes in registers, which differs between `x++` and `x.fetch_add(1)`. The first
/// step is the start of the thread.
using Outline = std::vector<OutlineStep>;

/// One for each body. They tell whether a change of the code and a change of the text have come to the same.
std::vector<Outline> outlines_of(const Program& program);

}  // namespace fenceline::fixes
