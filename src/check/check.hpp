#pragma once

#include <fenceline/options.hpp>
#include <fenceline/result.hpp>

#include "cat/model.hpp"
#include "check/excuses.hpp"
#include "engines/engines.hpp"
#include "program/program.hpp"

namespace fenceline::checks {

/// A counterexample in a form that survives changes to orders, scopes and fences.
struct Replay {
  /// The values that each thread read, in order.
  ValuesRead reads;
  /// If false, a check stops at its first violation or reordering, and records it here. If true, it considers
  /// only the executions whose threads start by reading these values.
  bool pinned = false;
  /// See `questions::Task`.
  std::optional<Work> patience;
  /// What does not count as a violation.
  Excuses excuses;
  /// Where the violation is, if it is a failed assertion or a flag that events raise.
  std::set<Fault> faults;
  /// The violation is in a real program, and needs no reordering.
  bool is_interleaving = false;
};

/// Answers the questions of `options`. Throws `Error`.
Result run(const Program& program, const cat::Model& model, const Options& options, Engines& engines,
           Replay* replay = nullptr);

}  // namespace fenceline::checks
