#include "parse/clike/translate/undefined.hpp"

#include <bit>

#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

constexpr std::string_view overflows = "overflows a signed integer";

Value least_of(IntType type) { return apply(Op::ShiftLeft, type, 1, type.bits - 1); }

/// A number of bits that is sure to hold the value's magnitude. Most checks end here.
int magnitude(const Expr& expr) {
  const auto of = [&](std::size_t i) { return magnitude(expr.operands[i]); };
  const int whole = expr.type.bits;
  const bool has_constant = expr.operands.size() == 2 && expr.operands[1].is_constant();
  switch (expr.op) {
    case Op::Constant:
      return std::bit_width(expr.value < 0 ? -static_cast<std::uint64_t>(expr.value) : expr.value);
    case Op::Not:
    case Op::Equal:
    case Op::Less:
    case Op::All:
    case Op::Any:
      return 1;
    case Op::Cast:
      return expr.type.is_signed ? std::min(whole, of(0)) : whole;
    case Op::CountOnes:
      return 7;
    case Op::BitAnd:
    case Op::Remainder:
      return has_constant && expr.operands[1].value > 0 ? of(1) : whole;
    default:
      return whole;
  }
}

Expr is_less(IntType type, Expr left, Expr right) {
  return Expr::make(Op::Less, type, std::move(left), std::move(right));
}
Expr is_equal(const Expr& expr, IntType type, Value value) {
  return Expr::make(Op::Equal, type, expr, Expr::constant(value, type));
}
Expr either(Expr left, Expr right) {
  if (left.is_constant()) return left.value != 0 ? left : right;
  if (right.is_constant()) return right.value != 0 ? right : left;
  return Expr::make(Op::Any, bool_type, std::move(left), std::move(right));
}

/// Whether `left / right` is in range: only the least value divided by -1 is not.
Expr quotient_fits(IntType type, const Expr& left, const Expr& right) {
  return either(Expr::negation(is_equal(right, type, -1)),
                Expr::negation(is_equal(left, type, least_of(type))));
}

/// Whether both have fewer than `bits` bits of magnitude. The ranges of the operands are often enough to
/// tell.
Expr are_small(IntType type, const Expr& left, const Expr& right, int bits) {
  std::vector<Expr> needs;
  for (const Expr& operand : {left, right}) {
    needs.push_back(is_less(type, operand, Expr::constant(Value{1} << bits, type)));
    needs.push_back(is_less(type, Expr::constant(-(Value{1} << bits), type), operand));
  }
  return Expr::make(Op::All, bool_type, std::move(needs));
}

Expr sum_fits(Op op, IntType type, const Expr& left, const Expr& right) {
  if (op == Op::Add && left.is_constant() && !right.is_constant()) return sum_fits(op, type, right, left);
  const auto number = [&](Value value) { return Expr::constant(value, type); };
  if (right.is_constant()) {
    const bool rises = (right.value > 0) == (op == Op::Add);
    const Value end = rises ? ~least_of(type) : least_of(type);
    const Expr last = number(apply(op == Op::Add ? Op::Subtract : Op::Add, type, end, right.value));
    if (right.value == 0) return Expr::constant(1, bool_type);
    return Expr::negation(rises ? is_less(type, last, left) : is_less(type, left, last));
  }
  // The result lies on the side of `left` that the sign of `right` says.
  const Expr result = Expr::make(op, type, left, right);
  const auto truth = [](Expr value) { return Expr::make(Op::Cast, bool_type, std::move(value)); };
  return Expr::make(Op::Equal, bool_type, truth(is_less(type, right, number(0))),
                    truth(op == Op::Add ? is_less(type, result, left) : is_less(type, left, result)));
}

Expr product_fits(IntType type, const Expr& left, const Expr& right) {
  if (left.is_constant() && !right.is_constant()) return product_fits(type, right, left);
  if (right.is_constant() && right.value > 0) {
    const Value least = least_of(type);
    return Expr::negation(either(is_less(type, left, Expr::constant(least / right.value, type)),
                                 is_less(type, Expr::constant(~least / right.value, type), left)));
  }
  const Expr result = Expr::make(Op::Multiply, type, left, right);
  if (type.bits < long_type.bits) {
    const auto wide = [](const Expr& value) { return Expr::make(Op::Cast, long_type, value); };
    return Expr::make(Op::Equal, long_type, wide(result),
                      Expr::make(Op::Multiply, long_type, wide(left), wide(right)));
  }
  return either(is_equal(right, type, 0),
                Expr::make(Op::All, bool_type, quotient_fits(type, left, right),
                           Expr::make(Op::Equal, type, Expr::make(Op::Divide, type, result, right), left)));
}

/// `value`, or any value where `is_defined` is false.
Expr any_value_unless(Context& context, Expr is_defined, Expr value, IntType type, Span span) {
  if (is_defined.is_constant() && is_defined.value != 0) return value;
  Emitter& code = context.code();
  const RegisterId result = code.add_registers();
  Label end;
  code.emit(Assign{result, std::move(value)}, span);
  code.jump(end, span, std::move(is_defined));
  code.emit(Choose{result, Choose::Kind::AnyValue, type}, span);
  code.place(end);
  return Expr::of(result, type);
}

/// The checks repeat their operands, so a large one is computed once.
void keep_small(Context& context, Expr& operand, IntType type, Span span) {
  const auto is_inner = [](const Expr& part) { return !part.operands.empty(); };
  if (std::ranges::any_of(operand.operands, is_inner))
    operand = context.code().snapshot(std::move(operand), type, span);
}

}  // namespace

Expr checked_operation(Context& context, Op op, IntType type, Expr left, Expr right, Span span) {
  const bool divides = op == Op::Divide || op == Op::Remainder;
  const bool is_small = op == Op::Multiply ? magnitude(left) + magnitude(right) < type.bits
                                           : std::max(magnitude(left), magnitude(right)) + 1 < type.bits;
  // The kernel is compiled so that signed arithmetic wraps.
  const bool may_overflow = type.is_signed && !context.is(Language::Linux) &&
                            (op == Op::Add || op == Op::Subtract || op == Op::Multiply);
  if (type.is_signed && divides) {
    const Expr zero = Expr::constant(0, type);
    // GLSL also leaves a remainder open if either operand is negative.
    Expr is_defined = context.is(Language::Glsl) && op == Op::Remainder
                          ? Expr::negation(either(is_less(type, left, zero), is_less(type, right, zero)))
                          : quotient_fits(type, left, right);
    if (context.is(Language::Glsl)) {
      return any_value_unless(context, std::move(is_defined),
                              Expr::make(op, type, std::move(left), std::move(right)), type, span);
    }
    context.code().require_defined(std::move(is_defined), span, overflows);
  } else if (may_overflow && !is_small && !context.is(Language::Glsl)) {
    keep_small(context, left, type, span);
    keep_small(context, right, type, span);
    Expr fits = op == Op::Multiply ? product_fits(type, left, right) : sum_fits(op, type, left, right);
    if (!left.is_constant() && !right.is_constant())
      fits = either(are_small(type, left, right, op == Op::Multiply ? type.bits / 2 - 1 : type.bits - 2),
                    std::move(fits));
    // A count of the spins of a waiting loop takes a thousand million of them to overflow.
    const bool counts = op != Op::Multiply && right.is_constant() && (right.value == 1 || right.value == -1);
    counts ? context.code().require_in_passing(std::move(fits), span, overflows)
           : context.code().require_defined(std::move(fits), span, overflows);
  }
  return Expr::make(op, type, std::move(left), std::move(right));
}

Expr checked_shift(Context& context, Op op, IntType type, Expr value, const Expr& count, Span span) {
  constexpr IntType count_type{64, false};
  const Expr is_in_range =
      is_less(count_type, Expr::make(Op::Cast, count_type, count), Expr::constant(type.bits, count_type));
  // Widening the count and narrowing it again would hide it from what looks for patterns in terms.
  const Expr& typed = count.op == Op::Cast ? count.operands[0] : count;
  const Expr by = typed.type == type && typed.op == Op::Register ? typed : Expr::make(Op::Cast, type, count);
  if (context.is(Language::Glsl))
    return any_value_unless(context, is_in_range, Expr::make(op, type, std::move(value), by), type, span);
  context.code().require_defined(is_in_range, span, "shifts by a negative count, or by the width or more");
  // C++20 lets a signed value's bits fall off, and C does not.
  if (context.program.language == Language::C && op == Op::ShiftLeft && type.is_signed) {
    keep_small(context, value, type, span);
    const Expr most = Expr::make(Op::ShiftRight, type, Expr::constant(~least_of(type), type), by);
    context.code().require_defined(
        Expr::negation(either(is_less(type, value, Expr::constant(0, type)), is_less(type, most, value))),
        span, overflows);
  }
  return Expr::make(op, type, std::move(value), by);
}

}  // namespace fenceline::parse::clike
