#pragma once

#include <span>

#include "cat/model.hpp"

namespace fenceline::cat {

/// Whether an axiom that is kept, or a flag that is raised, may cease to be so when an execution loses events
/// that link others. `removed` are the tags of those events, and `present` those of all.
bool may_need_middles(const Model& model, const std::vector<Check>& checks, std::span<const Tags> present,
                      std::span<const Tags> removed);

}  // namespace fenceline::cat
