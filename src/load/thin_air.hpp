#pragma once

#include "lower/lowered_program.hpp"

namespace fenceline::load {

/// For each instruction, whether it may depend on what a read gives.
std::vector<bool> dependents_of(const Body& body, std::size_t read);

/// Whether the test may have a cycle of reads and of writes that depend on them, with nothing that orders the
/// two. Only a model with no rule against thin air allows such an execution, and no run forwards finds it.
bool may_cause_itself(const LoweredProgram& lowered);

}  // namespace fenceline::load
