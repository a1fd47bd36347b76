#pragma once

#include <bit>

#include "machine/code.hpp"

namespace fenceline::machine {

inline Value divide(Opcode op, IntType type, Value left, Value right) {
  using Bits = std::uint64_t;
  const bool wants_quotient = op == Opcode::Divide;
  if (right == 0) return 0;
  if (!type.is_signed)
    return static_cast<Value>(wants_quotient ? Bits(left) / Bits(right) : Bits(left) % Bits(right));
  if (right == -1) return wants_quotient ? static_cast<Value>(-Bits(left)) : 0;
  return wants_quotient ? left / right : left % right;
}

inline Value multiply_high(Value left, Value right) {
  return static_cast<Value>(
      __uint128_t{static_cast<std::uint64_t>(left)} * static_cast<std::uint64_t>(right) >> 64U);
}

/// The result of an operator from `Move` to `Less`. With one operand, `right` is ignored.
[[gnu::always_inline]] inline Value compute(Opcode op, IntType type, Value left, Value right) {
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  const auto wrapped = [&](auto result) { return wrap(static_cast<Value>(result), type); };
  const auto shift = [&] { return b & (type.bits - 1U); };
  switch (op) {
    case Opcode::Cast:
      return wrapped(a);
    case Opcode::Not:
      return static_cast<Value>(a == 0);
    case Opcode::CountOnes:
      return wrapped(std::popcount(static_cast<std::uint64_t>(wrap(left, {type.bits, false}))));
    case Opcode::Add:
      return wrapped(a + b);
    case Opcode::Subtract:
      return wrapped(a - b);
    case Opcode::Multiply:
      return wrapped(a * b);
    case Opcode::Divide:
    case Opcode::Remainder:
      return wrapped(divide(op, type, left, right));
    case Opcode::And:
      return wrapped(a & b);
    case Opcode::Or:
      return wrapped(a | b);
    case Opcode::Xor:
      return wrapped(a ^ b);
    case Opcode::ShiftLeft:
      return wrapped(a << shift());
    case Opcode::ShiftRight:
      return type.is_signed ? wrapped(left >> shift()) : wrapped(a >> shift());
    case Opcode::Equal:
      return static_cast<Value>(a == b);
    case Opcode::Less:
      return static_cast<Value>(type.is_signed ? left < right : a < b);
    default:
      return left;
  }
}

}  // namespace fenceline::machine
