#pragma once

#include <fenceline/result.hpp>

#include <string>
#include <utility>
#include <vector>

/// Names for the parts of a `Result`. A comparison matches its results by these names, and reports print
/// them.
namespace fenceline {

/// "1:r0=1 1:r1=0".
std::string state_text(const Result& result, const State& state);

/// "line 12: SATISFIABLE consistent[X]".
std::string query_name(const Query& query);

/// The answer to `hang` on each kind of hardware that was not assumed, under a name such as "hang under hsa".
std::vector<std::pair<std::string, Verdict>> hangs_elsewhere(const ProgressNeeds& needs);

}  // namespace fenceline
