#include "parse/clike/translate/conversions.hpp"

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/translate/addresses.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

const Type& without_atomic(const Type& type) { return type.is(Kind::Atomic) ? *type.element : type; }

/// Whether `outer` is an `inner`, or has one as its first member.
bool starts_with(const Type& outer, const Type& inner) {
  if (same_layout(outer, inner)) return true;
  if (outer.is(Kind::Array)) return starts_with(*outer.element, inner);
  return outer.is(Kind::Record) && !outer.record->fields.empty() &&
         starts_with(*outer.record->fields[0].type, inner);
}

bool is_byte(const Type& type) { return type.is(Kind::Integer) && type.integer.bits == 8; }

/// Whether the pointer is known to lead into a variable that has nothing const about it.
bool leads_to_writable(const Context& context, const Operand& pointer) {
  const Type* type = pointer.local != nullptr ? pointer.local->type : nullptr;
  if (type == nullptr && pointer.expr.is_constant()) {
    if (object_of(pointer.expr.value) >= context.object_types.size()) return true;
    type = context.object_types[object_of(pointer.expr.value)];
  }
  while (type != nullptr && type->is(Kind::Array) && !type->qualifiers.is_const) type = type->element;
  return type != nullptr && !type->qualifiers.is_const;
}

Operand convert_pointer(Context& context, Operand pointer, const Type* type, bool is_cast) {
  const Type& from = *pointer.type->element;
  const Type& to = *type->element;
  const bool keeps_elements =
      same_layout(from, to) ||
      (context.is_untyped && from.is_scalar() && to.is_scalar() && from.integer.bits == to.integer.bits);
  if (!from.is(Kind::Void) && !to.is(Kind::Void) && !keeps_elements &&
      !(is_cast && (starts_with(from, to) || starts_with(to, from) || is_byte(from) || is_byte(to)))) {
    context.fail(pointer.span, "cannot convert '{}' to '{}': a variable keeps its size and layout",
                 spell(*pointer.type), spell(*type));
  }
  if (from.qualifiers.is_const && !to.qualifiers.is_const && !context.is_herd &&
      !context.unit->wants_only_types && !leads_to_writable(context, pointer)) {
    context.fail(pointer.span, "this drops 'const' from what may be a constant, which is not supported");
  }
  note_same_scope(context, to, from);
  // A register holds one type, so a local that is seen as another goes to memory.
  if (pointer.local != nullptr && !same_type(from, to)) address_value(context, pointer);
  if (!keeps_elements) {
    if (!is_byte(to)) drop_bounds(context, pointer);
    // A pointer to bytes may go anywhere in its object.
    pointer.bounds = is_byte(to) ? std::make_shared<Bounds>(no_bounds()) : nullptr;
  }
  // nvcc follows a kernel's parameter through the calls that it inlines.
  const bool stays_cached = from.qualifiers.non_coherent && to.qualifiers.is_const;
  pointer.type =
      stays_cached ? context.types.pointer_to(context.types.qualified(&to, {.non_coherent = true})) : type;
  return pointer;
}

}  // namespace

bool decays(const Context& context, const Type& type) {
  return type.is(Kind::Array) && type.name != "array" && !context.is(Language::Glsl);
}

Operand to_scalar(Context& context, Operand operand, const Type* target, bool allows_explicit) {
  const Span span = operand.span;
  if (operand.type->is(Kind::Guard)) return call_method(context, operand, "owns_lock", span);
  if (const std::optional<Callee> callee = choose_conversion(context, operand, target, allows_explicit))
    operand = inline_function(context, *callee, {"operator", span, span, {}, operand});
  return to_value(context, std::move(operand));
}

Operand to_value(Context& context, Operand operand) {
  if (operand.type->is(Kind::Void)) context.fail(operand.span, "this gives no value");
  if (!operand.is_place) return operand;
  if (operand.type->is_scalar()) return read(context, operand);
  if (operand.type->is_atomic()) return atomic_operator(context, {AtomicOp::Load}, operand, nullptr, nullptr);
  if (decays(context, *operand.type)) return pointer_to(context, element_of(context, operand, 0));
  return operand;
}

Expr to_truth(Context& context, Operand operand) {
  if (operand.type->name == string_type()->name) return Expr::constant(1, bool_type);
  Operand value = to_scalar(context, std::move(operand), integer_type(bool_type), true);
  if (!value.type->is_scalar())
    context.fail(value.span, "'{}' is neither true nor false", spell(*value.type));
  if (value.local != nullptr) return Expr::constant(1, bool_type);
  const IntType type = value.type->integer;
  if (type == bool_type) return std::move(value.expr);
  return Expr::negation(Expr::make(Op::Equal, type, std::move(value.expr), Expr::constant(0, type)));
}

Operand to_integer(Context& context, Operand operand) {
  Operand value = to_scalar(context, std::move(operand));
  if (context.is_untyped && value.type->is(Kind::Pointer))
    return convert(context, value, integer_type(long_type));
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
  Operand value = to_scalar(context, std::move(operand), type, is_cast);
  if (type->integer == bool_type && !value.type->is(Kind::Record))
    return make_value(type, to_truth(context, std::move(value)), span);
  is_cast = is_cast || context.is_untyped;
  const bool from_integer = value.type->is(Kind::Integer);
  const bool from_pointer = value.type->is(Kind::Pointer);
  if (type->is(Kind::Integer) && from_integer) {
    if (value.type->integer.bits == long_type.bits && type->integer.bits < long_type.bits) {
      const Expr kept = Expr::constant((Value{1} << type->integer.bits) - 1, long_type);
      check_is_placeless(context, Op::BitAnd, value.expr, kept, span);
    }
    return make_value(type, widen(std::move(value), type->integer), span);
  }
  if (type->is(Kind::Integer) && from_pointer && is_cast && type->integer.bits == long_type.bits) {
    context.survey.casts_addresses = true;
    return make_value(type, Expr::make(Op::Cast, type->integer, address_value(context, value)), span);
  }
  if (type->is(Kind::Pointer) && from_pointer)
    return convert_pointer(context, std::move(value), type, is_cast);
  if (type->is(Kind::Pointer) && from_integer &&
      (is_cast || (value.expr.is_constant() && value.expr.value == 0))) {
    return make_value(type, widen(std::move(value), long_type), span);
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
