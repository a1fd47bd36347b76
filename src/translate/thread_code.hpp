#pragma once

#include <optional>
#include <vector>

#include "program/program.hpp"

namespace fenceline::columns {

/// What one thread runs of its body, given its ids. Instructions keep their indices.
struct ThreadCode {
  /// With constants folded in. Unset for an instruction that is never reached, or has no effect.
  std::vector<std::optional<Operation>> operations;
  /// For each instruction, and for the end: the registers whose values matter before it.
  std::vector<std::vector<bool>> live;
};

/// `initial` has the value of each register at the start, where that is known. With `keeps_branches`, code
/// that constants rule out stays.
ThreadCode specialise(const Body& body, const std::vector<std::optional<Value>>& initial,
                      const std::vector<RegisterId>& observed, bool keeps_branches);

}  // namespace fenceline::columns
