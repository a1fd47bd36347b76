#pragma once

#include <fenceline/check.hpp>

#include "check/check.hpp"

/// Checks that hold on all the hardware that a test may run on. See `Hardware`.
namespace fenceline::checks {

/// As `run`, but for options that may leave assumptions open.
Result run_everywhere(const Program& program, const cat::Model& model, const Options& options,
                      Engines& engines, Replay* replay = nullptr);

/// As `visit_executions`, for each subgroup size that can matter in turn.
bool visit_everywhere(const Program& program, const cat::Model& model, const Options& options,
                      Engines& engines, std::optional<bool> proposition,
                      const std::function<bool(const ExecutionView&)>& visit);

}  // namespace fenceline::checks
