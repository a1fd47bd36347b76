#pragma once

#include "program/expression.hpp"

/// What the instructions of all CPUs compute. Every value here has 64 bits, as a register has.
namespace fenceline::parse::assembly {

inline Expr number(Value value) { return Expr::constant(value, long_type); }
/// The low `bits` of the value, extended with zeros or with their sign.
Expr zero_extended(Expr value, int bits);
Expr sign_extended(Expr value, int bits);

enum class Function : std::uint8_t {
  // clang-format off
  Add, Subtract, Multiply, And, Or, Xor,
  /// With the second operand's bits inverted.
  AndNot, OrNot, XorNot,
  /// With the result's bits inverted.
  Nand, Nor,
  /// The second operand, or the second less the first.
  Replace, SubtractFrom,
  /// The count is taken modulo the width.
  ShiftLeft, ShiftRight, ShiftRightSigned, RotateRight,
  /// By 0, these give 0.
  Divide, DivideUnsigned,
  Minimum, Maximum, MinimumUnsigned, MaximumUnsigned,
  // clang-format on
};

/// Only the low `bits` of the operands count, and only those of the result are right.
Expr compute(Function function, int bits, Expr left, Expr right);
Expr inverted(Expr value);
Expr select(Expr condition, Expr if_true, Expr if_false);

/// These give truth values.
Expr is_equal(Expr left, Expr right, int bits = 64);
Expr is_less(Expr left, Expr right, int bits = 64);
Expr is_below(Expr left, Expr right, int bits = 64);
/// 0 or 1.
Expr as_number(Expr truth);

}  // namespace fenceline::parse::assembly
