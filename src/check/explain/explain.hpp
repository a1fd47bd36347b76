#pragma once

#include <fenceline/explain.hpp>

#include "check/check.hpp"

namespace fenceline::checks {

/// Throws `Error`.
Explanation explain(const Program& program, const cat::Model& model, const ExplainOptions& what,
                    const Options& options);

}  // namespace fenceline::checks
