#include "parse/clike/translate/conversions.hpp"

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// A pointer's integer is its address rotated by this many bits, as if each cell had a cache line. So code
/// may keep tags in the low bits, and a tagged pointer is no cell's address.
constexpr Value tag_bits = 6;

Expr rotate_left(Context& context, Operand value, Value bits) {
  constexpr IntType word{64, false};
  const Span span = value.span;
  const Expr whole = context.code().snapshot(widen(std::move(value), word), word, span);
  return Expr::make(Op::BitOr, word, Expr::make(Op::ShiftLeft, word, whole, Expr::constant(bits, word)),
                    Expr::make(Op::ShiftRight, word, whole, Expr::constant(word.bits - bits, word)));
}

/// As `to_value`, but a class converts itself with its `operator bool` or the like.
Operand to_scalar(Context& context, Operand operand) {
  if (operand.type->is(Kind::Guard)) return call_method(context, operand, "owns_lock", operand.span);
  if (has_method(*operand.type, Declaration::conversion)) {
    operand = call_method(context, operand, Declaration::conversion, operand.span);
  }
  return to_value(context, std::move(operand));
}

const Type& without_atomic(const Type& type) { return type.is(Kind::Atomic) ? *type.element : type; }

/// Whether `outer` is an `inner`, or has one as its first member.
bool starts_with(const Type& outer, const Type& inner) {
  if (same_layout(outer, inner)) return true;
  if (outer.is(Kind::Array)) return starts_with(*outer.element, inner);
  return outer.is(Kind::Record) && !outer.record->fields.empty() &&
         starts_with(*outer.record->fields[0].type, inner);
}

Operand convert_pointer(Context& context, Operand pointer, const Type* type, bool is_cast) {
  const Type& from = *pointer.type->element;
  const Type& to = *type->element;
  if (!from.is(Kind::Void) && !to.is(Kind::Void) && !same_layout(from, to) &&
      !(is_cast && (starts_with(from, to) || starts_with(to, from)))) {
    context.fail(pointer.span, "cannot convert '{}' to '{}': a variable keeps its size and layout",
                 spell(*pointer.type), spell(*type));
  }
  // A register holds one type, so a local that is seen as another goes to memory.
  if (pointer.local != nullptr && !same_type(from, to)) address_value(context, pointer);
  pointer.type = type;
  return pointer;
}

}  // namespace

Operand to_value(Context& context, Operand operand) {
  if (operand.type->is(Kind::Void)) context.fail(operand.span, "this gives no value");
  if (!operand.is_place) return operand;
  if (operand.type->is_scalar()) return read(context, operand);
  if (operand.type->is_atomic()) return atomic_operator(context, {AtomicOp::Load}, operand, nullptr, nullptr);
  if (operand.type->is(Kind::Array)) return pointer_to(context, element_of(context, operand, 0));
  return operand;
}

Expr to_truth(Context& context, Operand operand) {
  Operand value = to_scalar(context, std::move(operand));
  if (!value.type->is_scalar())
    context.fail(value.span, "'{}' is neither true nor false", spell(*value.type));
  if (value.local != nullptr) return Expr::constant(1, bool_type);
  const IntType type = value.type->integer;
  if (type == bool_type) return std::move(value.expr);
  return Expr::negation(Expr::make(Op::Equal, type, std::move(value.expr), Expr::constant(0, type)));
}

Operand to_integer(Context& context, Operand operand) {
  Operand value = to_scalar(context, std::move(operand));
  if (!value.type->is(Kind::Integer))
    context.fail(value.span, "expected an integer, found '{}'", spell(*value.type));
  return value;
}

Expr widen(Operand operand, IntType type) {
  if (operand.type->integer == type) return std::move(operand.expr);
  if (operand.expr.is_constant()) return Expr::constant(operand.expr.value, type);
  return Expr::make(Op::Cast, type, std::move(operand.expr));
}

Operand convert(Context& context, Operand operand, const Type* type, bool is_cast) {
  const Span span = operand.span;
  type = context.types.unqualified(type);
  if (type->integer == bool_type) return make_value(type, to_truth(context, std::move(operand)), span);
  Operand value = to_scalar(context, std::move(operand));
  const bool from_integer = value.type->is(Kind::Integer);
  const bool from_pointer = value.type->is(Kind::Pointer);
  if (type->is(Kind::Integer) && from_integer)
    return make_value(type, widen(std::move(value), type->integer), span);
  if (type->is(Kind::Integer) && from_pointer && is_cast && type->integer.bits == long_type.bits) {
    address_value(context, value);
    return make_value(
        type, Expr::make(Op::Cast, type->integer, rotate_left(context, std::move(value), tag_bits)), span);
  }
  if (type->is(Kind::Pointer) && from_pointer)
    return convert_pointer(context, std::move(value), type, is_cast);
  if (type->is(Kind::Pointer) && from_integer &&
      (is_cast || (value.expr.is_constant() && value.expr.value == 0))) {
    Expr address = rotate_left(context, std::move(value), long_type.bits - tag_bits);
    return make_value(type, Expr::make(Op::Cast, long_type, std::move(address)), span);
  }
  context.fail(span, "cannot convert '{}' to '{}'", spell(*value.type), spell(*type));
}

IntType common_type(IntType left, IntType right) {
  const auto promoted = [](IntType type) { return type.bits < int_type.bits ? int_type : type; };
  left = promoted(left);
  right = promoted(right);
  if (left.bits != right.bits) return left.bits > right.bits ? left : right;
  return {left.bits, left.is_signed && right.is_signed};
}

bool same_layout(const Type& left, const Type& right) {
  const Type& a = without_atomic(left);
  const Type& b = without_atomic(right);
  return a.is_scalar() ? a.kind == b.kind && a.integer.bits == b.integer.bits : same_type(a, b);
}

}  // namespace fenceline::parse::clike
