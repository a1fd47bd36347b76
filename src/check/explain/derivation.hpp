#pragma once

#include <fenceline/explain.hpp>

#include "cat/evaluator.hpp"

namespace fenceline::checks {

/// Why one candidate execution breaks an axiom.
struct Derivation {
  Reason reason;
  /// The same for reasons that differ only in threads, iterations or values.
  std::string signature;
  /// What the reason rests on. It is also the reason for any other candidate that has these.
  cat::Grounds grounds;
};

/// The shortest one, for the execution in the evaluator.
Derivation derive(cat::Evaluator& candidate, const cat::Check& axiom, const Deadline& deadline);

}  // namespace fenceline::checks
