#pragma once

#include "lower/lowered_program.hpp"

namespace fenceline::load {

/// For each instruction, whether it may depend on what a read gives.
std::vector<bool> dependents_of(const Body& body, std::size_t read);
/// Whether a jump is among those, or a vote, on which another thread may branch.
bool may_decide_a_branch(const Body& body, std::size_t read);

/// Whether the test may have a cycle of reads and of writes that depend on them, which nothing rules
/// out. Only a model with no rule against thin air allows such an execution, and no run forwards finds it.
///
/// If the runs forwards have no race and no wait that lasts, the test `is_well_behaved`. A wait then ends
/// anyway, and a plain read gives the value of a write that happens before it.
bool may_cause_itself(const LoweredProgram& lowered, bool is_well_behaved);

}  // namespace fenceline::load
