#pragma once

#include <fenceline/compare.hpp>

#include <string>
#include <vector>

/// Whether models agree about a test. An answer that is unknown or missing agrees with nothing.
namespace fenceline {

Agreement agreement_of(const std::vector<Verdict>& verdicts);

struct ComparedVerdict {
  /// The name of a question, or one that `hangs_elsewhere` or `query_name` gives.
  std::string name;
  Agreement agreement = Agreement::Same;
};

/// An entry for everything on which at least one of `results` has a verdict: first the questions, then `hang`
/// on other hardware, then the queries of a Khronos test.
std::vector<ComparedVerdict> compare_verdicts(const std::vector<const Result*>& results);

/// On the number of executions. `Same` if that was not asked.
Agreement agreement_on_executions(const std::vector<const Result*>& results);

}  // namespace fenceline
