#pragma once

#include "lower/lowered_program.hpp"
#include "machine/gpu_program.hpp"

/// What the explorer for GPUs must know of a litmus test's barriers and subgroup operations.
namespace fenceline::load {

/// The machine's form of the barrier, as yet without a label. The function of a fold is added to `gpu`.
machine::Collective collective_of(const Barrier& barrier, machine::GpuProgram& gpu);

/// Whether it is a barrier whose members are the threads that have it in their code.
bool is_listed(const Instruction& instruction);
/// How many members such a barrier of `thread` has.
int count_members(const LoweredProgram& lowered, ThreadId thread, const Barrier& barrier);

/// Whether an iteration of the loop can skip the instruction at `place`, and the loop go on.
bool can_repeat_without(const Body& body, const Loop& loop, std::size_t place);

}  // namespace fenceline::load
