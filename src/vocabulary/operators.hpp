#pragma once

#include <fenceline/error.hpp>

#include <bit>

#include "vocabulary/value.hpp"

namespace fenceline {

enum class Op : std::uint8_t {
  Constant,
  Register,
  /// One operand. `Not` is logical.
  Cast,
  Not,
  CountOnes,
  /// Two operands. The result wraps to the type. Dividing by 0 gives 0; a shift count is taken modulo the
  /// width.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  /// Two operands, compared as values of the type. The result is 0 or 1.
  Equal,
  Less,
  /// Any number of operands, each true unless it is 0. The result is 0 or 1.
  All,
  Any,
  /// A condition, the value if it is not 0, and the value if it is.
  Select,
};

inline Value divide(Op op, IntType type, Value left, Value right) {
  using Bits = std::uint64_t;
  const bool wants_quotient = op == Op::Divide;
  if (right == 0) return 0;
  if (!type.is_signed)
    return static_cast<Value>(wants_quotient ? Bits(left) / Bits(right) : Bits(left) % Bits(right));
  if (right == -1) return wants_quotient ? static_cast<Value>(-Bits(left)) : 0;
  return wants_quotient ? left / right : left % right;
}

/// The result of an operator with one operand (`right` is then ignored) or two.
[[gnu::always_inline]] inline Value apply(Op op, IntType type, Value left, Value right) {
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  const auto wrapped = [&](auto result) { return wrap(static_cast<Value>(result), type); };
  const auto shift = [&] { return b & (type.bits - 1U); };
  switch (op) {
    case Op::Cast:
      return wrapped(a);
    case Op::Not:
      return static_cast<Value>(a == 0);
    case Op::CountOnes:
      return wrapped(std::popcount(static_cast<std::uint64_t>(wrap(left, {type.bits, false}))));
    case Op::Add:
      return wrapped(a + b);
    case Op::Subtract:
      return wrapped(a - b);
    case Op::Multiply:
      return wrapped(a * b);
    case Op::Divide:
    case Op::Remainder:
      return wrapped(divide(op, type, left, right));
    case Op::BitAnd:
      return wrapped(a & b);
    case Op::BitOr:
      return wrapped(a | b);
    case Op::BitXor:
      return wrapped(a ^ b);
    case Op::ShiftLeft:
      return wrapped(a << shift());
    case Op::ShiftRight:
      return type.is_signed ? wrapped(left >> shift()) : wrapped(a >> shift());
    case Op::Equal:
      return static_cast<Value>(a == b);
    case Op::Less:
      return static_cast<Value>(type.is_signed ? left < right : a < b);
    default:
      throw InternalError("not an operator with one operand or two");
  }
}

}  // namespace fenceline
