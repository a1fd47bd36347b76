#pragma once

#include <fenceline/explain.hpp>

#include "check/context.hpp"

namespace fenceline::checks {

/// Why one candidate execution breaks an axiom.
struct Derivation {
  Reason reason;
  /// The same for reasons that differ only in threads, iterations or values.
  std::string signature;
  /// True of every candidate that has the edges which the reason rests on.
  Term applies = graph::always;
};

/// The shortest one.
Derivation derive(Solver& solver, const Execution& candidate, const cat::Check& axiom);

}  // namespace fenceline::checks
