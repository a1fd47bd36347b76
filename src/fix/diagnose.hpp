#pragma once

#include "fix/trials.hpp"

namespace fenceline::fixes {

/// "a data race", "a hang" and so on.
std::string describe_failure(const Trial& trial);
/// The lines of the trial's finding, or its notes if it has none.
void append_details(const Trial& trial, std::vector<std::string>& reasons);
/// A sentence on the operations of a real program that no edit point changes, if there are any.
void append_fixed_places(const Trials& trials, std::vector<std::string>& reasons);

/// Why no change mends a finding.
struct Diagnosis {
  /// A sentence.
  std::string cause;
  /// For a hang: the options, if there are any, whose stronger promises of progress end it.
  std::optional<Options> ends_with;
};
/// `counterexample` is a finding that even the strongest candidate has.
Diagnosis diagnose(Trials& trials, const Candidate& strongest, const Trial& counterexample);

}  // namespace fenceline::fixes
