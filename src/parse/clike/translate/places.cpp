#include "parse/clike/translate/places.hpp"

#include "parse/clike/translate/pointers.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

Expr offset_by(Expr address, Expr bytes) {
  if (bytes.is_constant() && bytes.value == 0) return address;
  if (address.is_constant() && address.value == 0) return bytes;
  return Expr::make(Op::Add, long_type, std::move(address), std::move(bytes));
}

}  // namespace

Operand make_value(const Type* type, Expr value, Span span) {
  return {type, std::move(value), nullptr, false, span};
}

Operand make_integer(IntType type, Expr value, Span span) {
  return make_value(integer_type(type), std::move(value), span);
}

Operand make_constant(Value value, Span span, IntType type) {
  return make_integer(type, Expr::constant(value, type), span);
}

Operand part_of(Context& context, const Operand& place, const Type* type, Expr bytes) {
  return {declared_within(context, context.types.qualified(type, place.type->qualifiers), *place.type),
          offset_by(place.expr, std::move(bytes)),
          place.local,
          true,
          place.span,
          place.category};
}

Operand part_of(Context& context, const Operand& place, const Field& field) {
  Operand part =
      part_of(context, place, field.type, Expr::constant(static_cast<Value>(field.offset), long_type));
  if (field.is_mutable) part.type = context.types.without_const(part.type);
  return part;
}

Operand element_of(Context& context, const Operand& array, std::size_t index) {
  return element_of(context, array, Expr::constant(static_cast<Value>(index), long_type));
}

Operand element_of(Context& context, const Operand& array, Expr index) {
  const Value step = bytes_of(*array.type->element);
  if (step != 1)
    index = Expr::make(Op::Multiply, long_type, std::move(index), Expr::constant(step, long_type));
  Operand element = part_of(context, array, array.type->element, std::move(index));
  set_bounds(context, element, array.expr, bytes_of(*array.type));
  return element;
}

Operand member_of(Context& context, const Operand& place, const Field& field) {
  Operand member = part_of(context, place, field);
  if (!field.type->is(Kind::Reference)) return member;
  member = dereference(context, read(context, member));
  member.is_alias = true;
  return member;
}

Operand pointer_to(Context& context, const Operand& place) {
  if (!place.is_place) context.fail(place.span, "this is not a variable, so it has no address");
  Operand pointer = place;
  if (!place.bounds && !place.is_pointee) set_bounds(context, pointer, place.expr, bytes_of(*place.type));
  pointer.type = context.types.pointer_to(place.type);
  pointer.is_place = pointer.is_alias = false;
  return pointer;
}

Operand dereference(Context& context, const Operand& pointer) {
  const Type* element = pointer.type->element;
  if (element == nullptr || element->is(Kind::Void) ||
      (element->is(Kind::Record) && !element->record->is_complete)) {
    context.fail(pointer.span, "cannot dereference this '{}'", spell(*pointer.type));
  }
  check_not_past(context, pointer);
  return {.type = element,
          .expr = pointer.expr,
          .local = pointer.local,
          .is_place = true,
          .span = pointer.span,
          .is_pointee = true,
          .bounds = pointer.bounds};
}

Operand pin(Context& context, Operand operand) {
  const auto fix = [&](Expr expr, IntType type) {
    return context.code().snapshot(std::move(expr), type, operand.span);
  };
  operand.expr = fix(std::move(operand.expr), operand.is_place ? long_type : operand.type->integer);
  if (operand.bounds) {
    operand.bounds = std::make_shared<Bounds>(
        Bounds{fix(operand.bounds->begin, long_type), fix(operand.bounds->end, long_type)});
  }
  return operand;
}

Expr address_value(Context& context, const Operand& operand) {
  if (operand.local != nullptr) {
    if (operand.local->unit != context.unit) context.fail(operand.span, "this variable is not a constant");
    context.escaping.insert(operand.local->key);
    context.unit->must_repeat = true;
  }
  return operand.expr;
}

void check_writable(const Context& context, const Operand& place) {
  if (!place.type->qualifiers.is_const || context.is_herd) return;
  context.fail(place.span, "this is {}, so it cannot be written",
               context.is(Language::Glsl) ? "const, readonly or uniform" : "const");
}

Mode plain_mode(const Context& context, const Type& type) {
  const Qualifiers qualifiers = type.qualifiers;
  if (context.is(Language::Cuda) && qualifiers.is_volatile) return {Order::Relaxed, Scope::System};
  if (!context.is(Language::Glsl)) return {.non_coherent = qualifiers.non_coherent};
  return qualified_mode(qualifiers.coherence, qualifiers.non_private, qualifiers.is_volatile,
                        qualifiers.per_workgroup);
}

}  // namespace fenceline::parse::clike
