#include "parse/assembly/arithmetic.hpp"

namespace fenceline::parse::assembly {
namespace {

constexpr IntType unsigned_long{64, false};

Expr extended(Expr value, int bits, bool is_signed) {
  if (bits == 64) return value;
  const IntType narrow{static_cast<std::uint8_t>(bits), is_signed};
  return Expr::make(Op::Cast, long_type, Expr::make(Op::Cast, narrow, std::move(value)));
}

Expr on_signed(Op op, Expr left, Expr right) {
  return Expr::make(op, long_type, std::move(left), std::move(right));
}

Expr on_unsigned(Op op, Expr left, Expr right) {
  return Expr::make(op, unsigned_long, Expr::make(Op::Cast, unsigned_long, std::move(left)),
                    Expr::make(Op::Cast, unsigned_long, std::move(right)));
}

Expr shifted(Function function, int bits, const Expr& value, Expr count) {
  count = on_signed(Op::BitAnd, std::move(count), number(bits - 1));
  if (function == Function::ShiftLeft) return on_signed(Op::ShiftLeft, value, std::move(count));
  if (function == Function::ShiftRightSigned)
    return on_signed(Op::ShiftRight, sign_extended(value, bits), std::move(count));
  Expr low = as_number(on_unsigned(Op::ShiftRight, zero_extended(value, bits), count));
  if (function == Function::ShiftRight) return low;
  return on_signed(
      Op::BitOr, std::move(low),
      shifted(Function::ShiftLeft, bits, value, on_signed(Op::Subtract, number(0), std::move(count))));
}

}  // namespace

Expr zero_extended(Expr value, int bits) { return extended(std::move(value), bits, false); }
Expr sign_extended(Expr value, int bits) { return extended(std::move(value), bits, true); }

Expr compute(Function function, int bits, Expr left, Expr right) {
  using enum Function;
  const auto plain = [&](Op op) { return on_signed(op, std::move(left), std::move(right)); };
  const auto with_inverse = [&](Op op) { return on_signed(op, std::move(left), inverted(std::move(right))); };
  switch (function) {
    case Add:
      return right.is_constant() && right.value == 0 ? left : plain(Op::Add);
    case Subtract:
      return plain(Op::Subtract);
    case Multiply:
      return plain(Op::Multiply);
    case And:
      return plain(Op::BitAnd);
    case Or:
      return plain(Op::BitOr);
    case Xor:
      return plain(Op::BitXor);
    case AndNot:
      return with_inverse(Op::BitAnd);
    case OrNot:
      return with_inverse(Op::BitOr);
    case XorNot:
      return with_inverse(Op::BitXor);
    case Nand:
      return inverted(plain(Op::BitAnd));
    case Nor:
      return inverted(plain(Op::BitOr));
    case Replace:
      return right;
    case SubtractFrom:
      return on_signed(Op::Subtract, std::move(right), std::move(left));
    case Divide:
      return on_signed(Op::Divide, sign_extended(std::move(left), bits),
                       sign_extended(std::move(right), bits));
    case DivideUnsigned:
      return as_number(on_unsigned(Op::Divide, zero_extended(std::move(left), bits),
                                   zero_extended(std::move(right), bits)));
    case Minimum:
      return select(is_less(left, right, bits), left, right);
    case Maximum:
      return select(is_less(left, right, bits), right, left);
    case MinimumUnsigned:
      return select(is_below(left, right, bits), left, right);
    case MaximumUnsigned:
      return select(is_below(left, right, bits), right, left);
    default:
      return shifted(function, bits, left, std::move(right));
  }
}

Expr inverted(Expr value) { return on_signed(Op::BitXor, std::move(value), number(-1)); }

Expr select(Expr condition, Expr if_true, Expr if_false) {
  return Expr::make(Op::Select, long_type, {std::move(condition), std::move(if_true), std::move(if_false)});
}

Expr is_equal(Expr left, Expr right, int bits) {
  return on_signed(Op::Equal, sign_extended(std::move(left), bits), sign_extended(std::move(right), bits));
}

Expr is_less(Expr left, Expr right, int bits) {
  return on_signed(Op::Less, sign_extended(std::move(left), bits), sign_extended(std::move(right), bits));
}

Expr is_below(Expr left, Expr right, int bits) {
  return on_unsigned(Op::Less, zero_extended(std::move(left), bits), zero_extended(std::move(right), bits));
}

Expr as_number(Expr truth) { return Expr::make(Op::Cast, long_type, std::move(truth)); }

}  // namespace fenceline::parse::assembly
