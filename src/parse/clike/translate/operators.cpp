#include "parse/clike/translate/operators.hpp"

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/declarations.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

struct Operator {
  std::string_view name;
  Op op;
  /// What its assignment form does to an atomic.
  std::optional<AtomicOp> atomic;
  bool swapped = false;
  bool negated = false;

  [[nodiscard]] bool compares() const { return op == Op::Equal || op == Op::Less; }
};
constexpr auto operators = std::to_array<Operator>({
    {"+", Op::Add, AtomicOp::Add},
    {"-", Op::Subtract, AtomicOp::Subtract},
    {"==", Op::Equal},
    {"!=", Op::Equal, {}, false, true},
    {"&", Op::BitAnd, AtomicOp::And},
    {"|", Op::BitOr, AtomicOp::Or},
    {"^", Op::BitXor, AtomicOp::Xor},
    {"*", Op::Multiply},
    {"/", Op::Divide},
    {"%", Op::Remainder},
    {"<<", Op::ShiftLeft},
    {">>", Op::ShiftRight},
    {"<", Op::Less},
    {">", Op::Less, {}, true},
    {"<=", Op::Less, {}, true, true},
    {">=", Op::Less, {}, false, true},
});

Operand compare(const Operator& how, IntType type, Expr left, Expr right, Span span) {
  if (how.swapped) std::swap(left, right);
  Expr result = Expr::make(how.op, type, std::move(left), std::move(right));
  if (result.is_constant()) result.type = bool_type;
  return make_integer(bool_type, how.negated ? negate(std::move(result)) : std::move(result), span);
}

Expr stride_of(Context& context, const Operand& pointer) {
  const std::size_t cells = traits_of(*dereference(context, pointer).type).cells;
  return Expr::constant(static_cast<Value>(std::max<std::size_t>(1, cells)), long_type);
}

Expr scaled(Expr count, Expr stride) {
  return stride.value == 1 ? std::move(count)
                           : Expr::make(Op::Multiply, long_type, std::move(count), std::move(stride));
}

Operand pointer_arithmetic(Context& context, const Operator& how, Operand left, Operand right, Span span) {
  if (how.op == Op::Add && !left.type->is(Kind::Pointer)) std::swap(left, right);
  if ((how.op == Op::Add || how.op == Op::Subtract) && right.type->is(Kind::Integer)) {
    Expr cells = scaled(widen(std::move(right), long_type), stride_of(context, left));
    left.expr = Expr::make(how.op, long_type, std::move(left.expr), std::move(cells));
    return left;
  }
  if (!how.compares() && how.op != Op::Subtract)
    context.fail(span, "'{}' does not apply to pointers", how.name);
  const Type* type = left.type->is(Kind::Pointer) ? left.type : right.type;
  left = convert(context, std::move(left), type);
  right = convert(context, std::move(right), type);
  const bool same_base = left.local == right.local;
  Expr a = same_base ? left.expr : address_value(context, left);
  Expr b = same_base ? right.expr : address_value(context, right);
  if (how.compares()) return compare(how, long_type, std::move(a), std::move(b), span);
  Expr cells = Expr::make(Op::Subtract, long_type, std::move(a), std::move(b));
  return make_integer(long_type,
                      Expr::make(Op::Divide, long_type, std::move(cells), stride_of(context, left)), span);
}

/// In herd7's dialect `*x` is a plain access, whatever `x` points to.
Operand pointee(Context& context, const Operand& pointer) {
  if (!pointer.type->is(Kind::Pointer))
    context.fail(pointer.span, "expected a pointer, found '{}'", spell(*pointer.type));
  Operand place = dereference(context, pointer);
  if (context.is(Language::C) && place.type->is(Kind::Atomic)) place.type = place.type->element;
  return place;
}

void check_assignable(const Context& context, const Operand& place) {
  if (!place.is_place) context.fail(place.span, "this cannot be assigned to");
  // herd7 pays no heed to `const`, and some of its tests write through it.
  if (place.type->qualifiers.is_const && !place.type->is(Kind::AtomicRef) && !context.is(Language::C)) {
    context.fail(place.span, "this is const, so it cannot be assigned to");
  }
  if (!place.type->is_scalar() && !place.type->is_atomic() && !place.type->is(Kind::Record)) {
    context.fail(place.span, "cannot assign to a whole '{}'", spell(*place.type));
  }
}

/// Stores `value`, and gives what an assignment expression does.
Operand assign(Context& context, const Node& node, Operand place, Operand value) {
  place.span = node.span;
  value = convert(context, std::move(value), place.type);
  const bool is_register = place.local != nullptr && place.expr.is_constant();
  write(context, place, value);
  return is_register ? read(context, place) : value;
}

/// `place SYMBOL= amount`, `++place` and `place++`.
Operand modify(Context& context, const Node& node, std::string_view symbol, const Operand& place,
               const Operand& amount) {
  check_assignable(context, place);
  const bool gives_old = node.kind == Node::Kind::Postfix;
  if (place.type->is_atomic()) {
    const std::optional<AtomicOp> op = find_row(operators, symbol)->atomic;
    if (!op)
      context.fail(node.name.span, "an atomic has no '{}': use a compare-exchange loop", node.name.last);
    return atomic_operator(context, {*op, !gives_old}, place, &amount, &node);
  }
  Operand old = to_value(context, place);
  if (gives_old && place.local != nullptr) old = pin(context, std::move(old));
  Operand result = assign(context, node, place, arithmetic(context, symbol, old, amount, node.span));
  return gives_old ? old : result;
}

Operand address(Context& context, const Node& operand) {
  // `&*x` is `x`, atomic as before.
  if (operand.kind == Node::Kind::Prefix && operand.name.last == "*")
    return evaluate_value(context, operand.operands[0]);
  return pointer_to(context, operand.kind == Node::Kind::Index ? subscript(context, operand, true)
                                                               : evaluate(context, operand));
}

}  // namespace

bool has_effects(const Node& node) {
  return node.kind == Node::Kind::Call || node.kind == Node::Kind::Assignment ||
         is_one_of(node.name.last, {"++", "--"}) || std::ranges::any_of(node.operands, has_effects);
}

Expr negate(Expr truth) {
  const bool is_negated_truth =
      truth.op == Op::Not && (truth.operands[0].type == bool_type || truth.operands[0].op == Op::Equal ||
                              truth.operands[0].op == Op::Less);
  return is_negated_truth ? std::move(truth.operands[0]) : Expr::negation(std::move(truth));
}

Operand arithmetic(Context& context, std::string_view symbol, Operand left, Operand right, Span span) {
  const Operator& how = *find_row(operators, symbol);
  if (left.type->is(Kind::Pointer) || right.type->is(Kind::Pointer)) {
    return pointer_arithmetic(context, how, std::move(left), std::move(right), span);
  }
  left = to_integer(context, std::move(left));
  right = to_integer(context, std::move(right));
  const bool shifts = how.op == Op::ShiftLeft || how.op == Op::ShiftRight;
  const IntType type = common_type(left.type->integer, shifts ? int_type : right.type->integer);
  Expr a = widen(std::move(left), type);
  Expr b = widen(std::move(right), type);
  if (how.compares()) return compare(how, type, std::move(a), std::move(b), span);
  if (how.op == Op::Divide || how.op == Op::Remainder) {
    context.code().require(Expr::negation(Expr::make(Op::Equal, type, b, Expr::constant(0, type))),
                           Assert::Kind::DivisionByZero, span);
  }
  return make_integer(type, Expr::make(how.op, type, std::move(a), std::move(b)), span);
}

Operand unary(Context& context, const Node& node) {
  const std::string_view symbol = node.name.last;
  if (symbol == "&") return address(context, node.operands[0]);
  Operand operand = evaluate(context, node.operands[0]);
  if (has_method(*operand.type, symbol)) return call_operator(context, node, operand);
  if (symbol == "*") return pointee(context, to_value(context, std::move(operand)));
  if (symbol == "!") return make_integer(bool_type, negate(to_truth(context, std::move(operand))), node.span);
  if (symbol.size() == 2)
    return modify(context, node, symbol.substr(1), operand, make_constant(1, node.span));
  return arithmetic(context, symbol == "~" ? "^" : symbol, make_constant(symbol == "~" ? -1 : 0, node.span),
                    to_integer(context, std::move(operand)), node.span);
}

Operand binary(Context& context, const Node& node) {
  const std::string_view symbol = node.name.last;
  Unordered operands(context);
  operands.next();
  Operand left = evaluate(context, node.operands[0]);
  if (has_method(*left.type, symbol)) return call_operator(context, node, left);
  left = to_value(context, std::move(left));
  if (left.expr.op != Op::Constant && has_effects(node.operands[1])) left = pin(context, std::move(left));
  operands.next();
  Operand right = evaluate_value(context, node.operands[1]);
  // C++17 sequences the operands of a shift.
  if (context.is(Language::C) || !is_one_of(symbol, {"<<", ">>"})) operands.finish(node.span);
  return arithmetic(context, symbol, std::move(left), std::move(right), node.span);
}

Operand assignment(Context& context, const Node& node) {
  const Node& target = node.operands[0];
  const Node& source = node.operands[1];
  const std::string_view symbol = node.name.last;
  Emitter& code = context.code();

  // The target's type says how to read the source, but C++17 evaluates the source first.
  const std::size_t start = code.size();
  if (symbol == "=") declare_if_implicit(context, target, source);
  Operand place = evaluate(context, target);
  if (has_method(*place.type, symbol)) return call_operator(context, node, place);
  check_assignable(context, place);
  const Emitter::Fragment locate = code.cut(start);
  Unordered operands(context);
  operands.next();
  const Type* held = place.type->is_atomic() ? place.type->element : context.types.unqualified(place.type);
  Operand value = source.is_list() ? temporary(context, held, source) : evaluate_value(context, source);
  if (has_effects(target)) value = pin(context, std::move(value));
  operands.next();
  code.paste(locate);
  if (context.is(Language::C)) operands.finish(node.span);

  if (symbol != "=") return modify(context, node, symbol.substr(0, symbol.size() - 1), place, value);
  if (place.type->is_atomic()) return atomic_operator(context, {AtomicOp::Store, true}, place, &value, &node);
  if (place.type->is_scalar()) return assign(context, node, place, std::move(value));
  if (!same_type(*place.type, *value.type)) {
    context.fail(source.span, "cannot convert '{}' to '{}'", spell(*value.type), spell(*place.type));
  }
  copy(context, place, value);
  return place;
}

Operand subscript(Context& context, const Node& node, bool for_address) {
  Unordered operands(context);
  operands.next();
  Operand base = evaluate(context, node.operands[0]);
  if (has_method(*base.type, "[")) return call_operator(context, node, base);
  const bool is_array = base.type->is(Kind::Array);
  if (!is_array) base = to_value(context, std::move(base));
  if (has_effects(node.operands[1])) base = pin(context, std::move(base));
  operands.next();
  Operand index = to_integer(context, evaluate(context, node.operands[1]));
  if (context.is(Language::C)) operands.finish(node.span);
  if (!is_array) {
    if (!base.type->is(Kind::Pointer))
      context.fail(base.span, "expected an array, found '{}'", spell(*base.type));
    return pointee(context, arithmetic(context, "+", std::move(base), std::move(index), node.span));
  }
  constexpr IntType size_type{64, false};
  const Expr end = Expr::constant(static_cast<Value>(base.type->count + (for_address ? 1 : 0)), size_type);
  context.code().require(Expr::make(Op::Less, size_type, widen(index, size_type), end),
                         Assert::Kind::OutOfBounds, node.span);
  const Type* element = base.type->element;
  const Expr stride = Expr::constant(static_cast<Value>(traits_of(*element).cells), long_type);
  return part_of(context, base, element, scaled(widen(std::move(index), long_type), stride));
}

}  // namespace fenceline::parse::clike
