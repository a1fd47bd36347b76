#pragma once

#include "machine/floats.hpp"
#include "vocabulary/operators.hpp"

namespace fenceline::machine {

/// The operators from `Cast` to `Less` are in the same order in both enumerations.
inline constexpr int opcode_to_op = int(Op::Cast) - int(Opcode::Cast);
static_assert(int(Opcode::Less) + opcode_to_op == int(Op::Less));

inline Opcode opcode_of(Op op) { return static_cast<Opcode>(static_cast<int>(op) - opcode_to_op); }

inline Value multiply_high(Value left, Value right) {
  return static_cast<Value>(
      __uint128_t{static_cast<std::uint64_t>(left)} * static_cast<std::uint64_t>(right) >> 64U);
}

/// The result of an operator from `MultiplyHigh` to `FloatToFloat`.
inline Value compute_rare(const Instruction& instruction, Value left, Value right) {
  return instruction.op == Opcode::MultiplyHigh ? multiply_high(left, right)
                                                : compute_with_floats(instruction, left, right);
}

/// The result of an operator from `Move` to `Less`. With one operand, `right` is ignored.
[[gnu::always_inline]] inline Value compute(Opcode op, IntType type, Value left, Value right) {
  return op == Opcode::Move ? left
                            : apply(static_cast<Op>(static_cast<int>(op) + opcode_to_op), type, left, right);
}

}  // namespace fenceline::machine
