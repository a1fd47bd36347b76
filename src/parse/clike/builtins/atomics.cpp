#include "parse/clike/builtins/atomics.hpp"

#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

bool updates_expected(AtomicOp op) { return op == AtomicOp::CompareStrong || op == AtomicOp::CompareWeak; }

/// A value as it goes into the cell.
Expr stored_form(Context& context, const Operand& value, const Type* type) {
  const Operand converted = convert(context, value, type);
  drop_bounds(context, converted);
  return address_value(context, converted);
}

/// What a read-modify-write stores, given what it read.
Expr combine(Context& context, const Atomic& atomic, const Operand& old, const Operand& operand) {
  const AtomicOp op = atomic.op;
  const IntType type = old.type->integer;
  const bool adds = op == AtomicOp::Add || op == AtomicOp::Subtract;
  if (adds && old.type->is(Kind::Pointer)) {
    Operand pointer = old;
    if (atomic.counts_bytes) pointer.type = context.types.pointer_to(char_type());
    return arithmetic(context, op == AtomicOp::Add ? "+" : "-", pointer, to_integer(context, operand),
                      operand.span)
        .expr;
  }
  Expr value = stored_form(context, operand, old.type);
  if (op == AtomicOp::Exchange) return value;
  if (old.type->is(Kind::Pointer) || (adds && type == bool_type)) {
    context.fail(operand.span, "an atomic '{}' does not have this operation", spell(*old.type));
  }
  const auto with = [&](Op how, Expr right) { return Expr::make(how, type, old.expr, std::move(right)); };
  const auto select = [&](Expr condition, Expr yes, Expr no) {
    return Expr::make(Op::Select, type, {std::move(condition), std::move(yes), std::move(no)});
  };
  const Expr zero = Expr::constant(0, type);
  const Expr one = Expr::constant(1, type);
  switch (op) {
    case AtomicOp::Add:
      return with(Op::Add, value);
    case AtomicOp::Subtract:
      return with(Op::Subtract, value);
    case AtomicOp::And:
      return with(Op::BitAnd, value);
    case AtomicOp::Or:
      return with(Op::BitOr, value);
    case AtomicOp::Xor:
      return with(Op::BitXor, value);
    case AtomicOp::Nand:
      return Expr::make(Op::BitXor, type, with(Op::BitAnd, value), Expr::constant(-1, type));
    case AtomicOp::Min:
      return select(with(Op::Less, value), old.expr, value);
    case AtomicOp::Max:
      return select(with(Op::Less, value), value, old.expr);
    case AtomicOp::Increment:
      return select(with(Op::Less, value), with(Op::Add, one), zero);
    default:
      return select(
          Expr::make(Op::Any, bool_type, with(Op::Equal, zero), Expr::make(Op::Less, type, value, old.expr)),
          value, with(Op::Subtract, one));
  }
}

Operand compare_exchange(Context& context, const Atomic& atomic, Update update, const Operand& old,
                         const std::vector<Operand>& values) {
  Emitter& code = context.code();
  const Operand& expected = values[0];
  const IntType type = old.type->integer;
  const auto as_value = [&](const Operand& value) {
    return address_value(context, convert(context, value, old.type));
  };
  if (updates_expected(atomic.op) &&
      (!expected.is_place || !expected.type->is_scalar() || !same_layout(*expected.type, *old.type))) {
    context.fail(expected.span, "the expected value must be a variable of type '{}'", spell(*old.type));
  }
  if (updates_expected(atomic.op)) check_writable(context, expected);
  const RegisterId succeeded = code.add_registers();
  update.condition = Expr::make(Op::Equal, type, old.expr, as_value(expected));
  update.value = stored_form(context, values[1], old.type);
  update.failure = atomic.failure;
  update.failure_semantics = atomic.failure_semantics;
  update.succeeded = succeeded;
  update.weak = atomic.op == AtomicOp::CompareWeak;
  code.emit(std::move(update), old.span);
  Operand outcome = make_integer(bool_type, Expr::of(succeeded, bool_type), old.span);
  if (!updates_expected(atomic.op)) return atomic.op == AtomicOp::CompareValue ? old : outcome;
  // After a success the two are equal, but a store that others can see must not happen.
  Label end;
  code.jump(end, old.span, outcome.expr);
  write(context, expected, convert(context, old, expected.type));
  code.place(end);
  return outcome;
}

Operand read_modify_write(Context& context, const Atomic& atomic, Access access, const Operand& old,
                          const std::vector<Operand>& values) {
  Update update{RegisterId(old.expr.value), std::move(access)};
  if (is_comparison(atomic.op)) return compare_exchange(context, atomic, std::move(update), old, values);
  const bool sets = atomic.op == AtomicOp::TestAndSet;
  update.value = sets ? Expr::constant(1, old.type->integer) : combine(context, atomic, old, values[0]);
  const Operand stored = make_value(old.type, update.value, old.span);
  context.code().emit(std::move(update), old.span);
  if (old.type->is(Kind::Pointer) && atomic.op != AtomicOp::Exchange)
    check_atomic_step(context, old, stored, old.span);
  const Operand& result = atomic.gives_new ? stored : old;
  return sets ? convert(context, result, integer_type(bool_type)) : result;
}

}  // namespace

bool is_comparison(AtomicOp op) { return op >= AtomicOp::CompareStrong && op <= AtomicOp::CompareBool; }

std::size_t value_count(AtomicOp op) {
  if (is_comparison(op)) return 2;
  return op == AtomicOp::Load || (op >= AtomicOp::TestAndSet && op != AtomicOp::Wait) ? 0 : 1;
}

OperationSite::Kind site_kind(AtomicOp op) {
  if (op == AtomicOp::Load || op == AtomicOp::Wait) return OperationSite::Kind::Load;
  if (op == AtomicOp::Store || op == AtomicOp::Clear) return OperationSite::Kind::Store;
  return is_comparison(op) ? OperationSite::Kind::CompareExchange : OperationSite::Kind::Update;
}

Operand atomic_cell(Context& context, const Operand& place) {
  if (!place.is_place || (!place.type->is_atomic() && !place.type->is_scalar())) {
    context.fail(place.span, "an atomic operation needs a variable that holds an integer or a pointer");
  }
  if (place.type->is(Kind::AtomicRef)) return dereference(context, read(context, place));
  Operand cell = place;
  if (place.type->is(Kind::Atomic))
    cell.type = context.types.qualified(place.type->element, {.is_const = place.type->qualifiers.is_const});
  return cell;
}

AtomicOperands evaluate_operands(Context& context, const Call& call, AtomicOp op, AtomicObject object) {
  Unordered order(context);
  // A method's object is evaluated before its arguments.
  if (object != AtomicObject::Self) order.next();
  std::span<const Node> arguments = call.arguments;
  // What one argument has read from a local must not change when another is evaluated.
  const bool changes_locals = std::ranges::any_of(arguments, has_effects);
  const auto take = [&](bool is_pointer) {
    const Node& node = arguments.front();
    arguments = arguments.subspan(1);
    Operand operand = evaluate(context, node);
    if (changes_locals) operand = pin(context, std::move(operand));
    if (!is_pointer) return operand;
    if (operand.type->is(Kind::Atomic) && !operand.type->element->is(Kind::Pointer)) operand.is_place = false;
    operand = to_value(context, std::move(operand));
    if (!operand.type->is(Kind::Pointer)) {
      context.fail(node.span, "'{}' needs a pointer here: write '&{}'",
                   context.program.source->text(call.name_span),
                   context.program.source->flat_text(node.span));
    }
    return dereference(context, operand);
  };
  const Operand place = object == AtomicObject::Self ? *call.self : take(object == AtomicObject::Pointer);
  AtomicOperands operands{atomic_cell(context, place), {}, place.type->scope, place.type->declared};
  if (changes_locals) operands.cell = pin(context, std::move(operands.cell));
  for (std::size_t i = 0; i < value_count(op); ++i) {
    order.next();
    const bool is_expected = i == 0 && updates_expected(op);
    Operand value = take(is_expected && object == AtomicObject::Pointer);
    if (value.type->name == "memory_order")
      context.fail(value.span, "expected a value here, before the order");
    if (is_expected && value.type->is(Kind::Atomic) && context.is(Language::C))
      value.type = value.type->element;
    if (!is_expected) value = to_value(context, std::move(value));
    operands.values.push_back(changes_locals && !is_expected ? pin(context, std::move(value))
                                                             : std::move(value));
  }
  order.finish(call.span);
  return operands;
}

Operand emit_atomic(Context& context, const Atomic& atomic, const AtomicOperands& operands, Span span) {
  Emitter& code = context.code();
  const Type* type = context.types.unqualified(operands.cell.type);
  Access access{address_value(context, operands.cell), type->integer, atomic.mode};
  access.declared = atomic.declared;
  if (atomic.op == AtomicOp::NotifyOne || atomic.op == AtomicOp::NotifyAll) {
    code.emit(Notify{std::move(access.address), atomic.op == AtomicOp::NotifyAll}, span);
    return {};
  }
  if (site_kind(atomic.op) != OperationSite::Kind::Load) check_writable(context, operands.cell);
  if (atomic.op == AtomicOp::Store || atomic.op == AtomicOp::Clear || atomic.op == AtomicOp::Wait) {
    Operand value =
        convert(context, operands.values.empty() ? make_constant(0, span) : operands.values[0], type);
    Expr expr = stored_form(context, value, type);
    code.emit(atomic.op == AtomicOp::Wait ? Operation(Wait{std::move(access), std::move(expr)})
                                          : Operation(Store{std::move(access), std::move(expr)}),
              span);
    return atomic.gives_new ? value : Operand{};
  }
  const RegisterId target = code.add_registers();
  Operand old = make_value(type, Expr::of(target, type->integer), span);
  if (atomic.op != AtomicOp::Load)
    return read_modify_write(context, atomic, std::move(access), old, operands.values);
  code.emit(Load{target, std::move(access)}, span);
  return old;
}

Operand atomic_operator(Context& context, Atomic atomic, const Operand& place, const Operand* value,
                        const Node* node) {
  atomic.mode.scope = place.type->scope;
  atomic.declared = place.type->declared;
  OperationSite site{site_kind(atomic.op), OperationSite::Spelling::Operator,
                     node != nullptr ? node->span : place.span};
  site.mode = atomic.mode;
  site.arguments.push_back(place.span);
  if (node != nullptr) {
    site.name = node->name.span;
    if (node->operands.size() > 1) site.arguments.push_back(node->operands[1].span);
  }
  const Span span = site.whole;
  note_operation(context, std::move(site));
  AtomicOperands operands{atomic_cell(context, place)};
  if (value != nullptr) operands.values.push_back(*value);
  return emit_atomic(context, atomic, operands, span);
}

OperationSite site_of(const Call& call, OperationSite::Kind kind, OperationSite::Spelling spelling,
                      const Mode& mode) {
  OperationSite site{kind, spelling, call.span, call.name_span};
  site.arguments.reserve(call.arguments.size());
  for (const Node& argument : call.arguments) site.arguments.push_back(argument.span);
  site.mode = mode;
  return site;
}

}  // namespace fenceline::parse::clike
