#pragma once

// The operands of an operator may overlap in time: in `f(a(), b()) + c()`, `c` may run between any two of the
// other calls. Only each call, and each access outside a call, runs as a whole. Those are an operand's parts.

#include "parse/clike/translate/emitter.hpp"

namespace fenceline::parse::clike {

/// The call that an instruction is in, among those made at this depth of inlining.
std::optional<Span> call_at(const Instruction& instruction, std::size_t depth);

/// Whether, outside any call, one operand writes a plain variable in memory that another accesses.
bool clash_in_memory(std::span<const Instruction> first, std::span<const Instruction> second,
                     std::size_t depth);

/// Whether some operand has two parts that interfere with other operands, which may then come between them.
bool may_overlap(std::span<const Emitter::Fragment* const> operands, std::size_t depth);

/// Emits code that runs the parts of the operands in every order that keeps each operand's own. False if that
/// is not possible, or takes too much code.
[[nodiscard]] bool interleave(Emitter& code, std::span<const Emitter::Fragment* const> operands, Span span);

}  // namespace fenceline::parse::clike
