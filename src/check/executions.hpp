#pragma once

#include <fenceline/check.hpp>

#include "check/context.hpp"

namespace fenceline::checks {

/// Visits each allowed execution in which every thread ends, and the condition's proposition is `proposition`
/// if that is set, until `visit` returns false. Returns whether it visited all. Throws `Interrupted`.
bool visit_executions(const Context& context, std::optional<bool> proposition,
                      const std::function<bool(const ExecutionView&)>& visit);

}  // namespace fenceline::checks
