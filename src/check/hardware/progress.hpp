#pragma once

#include <fenceline/result.hpp>

#include "check/context.hpp"

namespace fenceline::checks {

/// The promises that the options assume.
questions::Promises promises_of(const Options& options);

/// Works out which promises of progress a test needs in order to end, if it ends when all are kept. `hang`
/// is its verdict under the options' promises. The engine's coverage must be complete.
void survey_progress(const Context& context, Verdict hang, ProgressNeeds& needs);

}  // namespace fenceline::checks
