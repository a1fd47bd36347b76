// Operators on values: integers and pointers.

#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/addresses.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"
#include "parse/clike/translate/undefined.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

struct Operator {
  std::string_view name;
  Op op;
  bool swapped = false;
  bool negated = false;

  [[nodiscard]] bool compares() const { return op == Op::Equal || op == Op::Less; }
  [[nodiscard]] bool shifts() const { return op == Op::ShiftLeft || op == Op::ShiftRight; }
};
constexpr auto operators = std::to_array<Operator>({
    {"+", Op::Add},
    {"-", Op::Subtract},
    {"==", Op::Equal},
    {"!=", Op::Equal, false, true},
    {"&", Op::BitAnd},
    {"|", Op::BitOr},
    {"^", Op::BitXor},
    {"*", Op::Multiply},
    {"/", Op::Divide},
    {"%", Op::Remainder},
    {"<<", Op::ShiftLeft},
    {">>", Op::ShiftRight},
    {"<", Op::Less},
    {">", Op::Less, true},
    {"<=", Op::Less, true, true},
    {">=", Op::Less, false, true},
});

Operand compare(Context& context, const Operator& how, IntType type, Expr left, Expr right,
                bool may_be_addresses, Span span) {
  if (how.swapped) std::swap(left, right);
  Expr result = how.op == Op::Less && may_be_addresses
                    ? is_lower_address(context, type, std::move(left), std::move(right), span)
                    : Expr::make(how.op, type, std::move(left), std::move(right));
  if (result.is_constant()) result.type = bool_type;
  return make_integer(bool_type, how.negated ? negate(std::move(result)) : std::move(result), span);
}

Expr stride_of(const Context& context, const Operand& pointer) {
  const Type& element = *pointer.type->element;
  if (element.is(Kind::Record) && !element.record->is_complete)
    context.fail(pointer.span, "the size of '{}' is not known", spell(element));
  // As GCC has it, a `void*` counts bytes.
  return Expr::constant(element.is(Kind::Void) ? 1 : bytes_of(element), long_type);
}

Operand move_pointer(Context& context, Op op, const Operand& pointer, Operand count, bool is_checked,
                     Span span) {
  Expr bytes = widen(std::move(count), long_type);
  const Expr stride = stride_of(context, pointer);
  if (bytes.is_constant() && bytes.value == 0) return pointer;
  if (stride.value != 1) bytes = Expr::make(Op::Multiply, long_type, std::move(bytes), stride);
  Operand moved = pointer;
  moved.expr = Expr::make(op, long_type, pointer.expr, std::move(bytes));
  return is_checked ? check_step(context, pointer, std::move(moved), span) : moved;
}

Operand pointer_arithmetic(Context& context, const Operator& how, Operand left, Operand right,
                           bool is_checked, Span span) {
  if (how.op == Op::Add && !left.type->is(Kind::Pointer)) std::swap(left, right);
  if ((how.op == Op::Add || how.op == Op::Subtract) && right.type->is(Kind::Integer))
    return move_pointer(context, how.op, left, std::move(right), is_checked, span);
  if (!how.compares() && how.op != Op::Subtract)
    context.fail(span, "'{}' does not apply to pointers", how.name);
  const Type* element = (left.type->is(Kind::Pointer) ? left.type : right.type)->element;
  const Type* type = context.types.pointer_to(context.types.qualified(element, {.is_const = true}));
  // These conversions keep nothing, so they need no bounds.
  left.bounds = right.bounds = nullptr;
  left = convert(context, std::move(left), type);
  right = convert(context, std::move(right), type);
  const bool same_base = left.local == right.local;
  Expr a = same_base ? left.expr : address_value(context, left);
  Expr b = same_base ? right.expr : address_value(context, right);
  const bool is_in_one_local = same_base && left.local != nullptr;
  if (how.op == Op::Less && !is_in_one_local) context.survey.compares_addresses = true;
  if (how.compares())
    return compare(context, how, long_type, std::move(a), std::move(b), !is_in_one_local, span);
  const auto object_at = [](const Expr& address) {
    return Expr::make(Op::BitAnd, long_type, address, Expr::constant(-object_stride, long_type));
  };
  context.code().require_defined(Expr::make(Op::Equal, long_type, object_at(a), object_at(b)), span,
                                 "subtracts pointers into different variables");
  Expr bytes = Expr::make(Op::Subtract, long_type, std::move(a), std::move(b));
  return make_integer(long_type,
                      Expr::make(Op::Divide, long_type, std::move(bytes), stride_of(context, left)), span);
}

Operand compute(Context& context, std::string_view symbol, Operand left, Operand right, bool is_checked,
                Span span) {
  const Operator& how = *find_row(operators, symbol);
  left = to_scalar(context, std::move(left));
  right = to_scalar(context, std::move(right));
  // A back-off may compute how long it sleeps, which nothing can depend on.
  if (is_duration(*left.type) && is_one_of(symbol, {"+", "-", "*"})) return left;
  if (is_duration(*right.type) && symbol == "*") return right;
  const bool may_take_pointers = !context.is_untyped || how.compares() || is_one_of(symbol, {"+", "-"});
  if (may_take_pointers && (left.type->is(Kind::Pointer) || right.type->is(Kind::Pointer)))
    return pointer_arithmetic(context, how, std::move(left), std::move(right), is_checked, span);
  left = to_integer(context, std::move(left));
  right = to_integer(context, std::move(right));
  const IntType type =
      arithmetic_type(context, left.type->integer, (how.shifts() ? left : right).type->integer);
  const Expr count = how.shifts() ? widen(right, long_type) : Expr();
  const auto may_be_address = [&](const Operand& operand) {
    return context.surveyed.casts_addresses && operand.type->integer.bits == long_type.bits;
  };
  const bool may_be_addresses = may_be_address(left) && may_be_address(right);
  if (is_checked && may_be_address(left)) check_is_placeless(context, how.op, left.expr, right.expr, span);
  if (is_checked && may_be_address(right) && (how.op == Op::BitAnd || how.op == Op::Multiply))
    check_is_placeless(context, how.op, right.expr, left.expr, span);
  if (is_checked && may_be_addresses && how.op == Op::Subtract)
    check_is_in_one_variable(context, left.expr, right.expr, span);
  Expr a = widen(std::move(left), type);
  Expr b = widen(std::move(right), type);
  if (how.compares()) return compare(context, how, type, std::move(a), std::move(b), may_be_addresses, span);
  if (how.op == Op::Divide || how.op == Op::Remainder) {
    context.code().require(Expr::negation(Expr::make(Op::Equal, type, b, Expr::constant(0, type))),
                           Assert::Kind::DivisionByZero, span);
  }
  if (!is_checked) return make_integer(type, Expr::make(how.op, type, std::move(a), std::move(b)), span);
  return make_integer(type,
                      how.shifts()
                          ? checked_shift(context, how.op, type, std::move(a), count, span)
                          : checked_operation(context, how.op, type, std::move(a), std::move(b), span),
                      span);
}

}  // namespace

Expr negate(Expr truth) {
  const bool is_negated_truth =
      truth.op == Op::Not && (truth.operands[0].type == bool_type || truth.operands[0].op == Op::Equal ||
                              truth.operands[0].op == Op::Less);
  return is_negated_truth ? std::move(truth.operands[0]) : Expr::negation(std::move(truth));
}

IntType arithmetic_type(const Context& context, IntType left, IntType right) {
  // GLSL does not widen its 8-bit and 16-bit types.
  if (!context.is(Language::Glsl) || left == bool_type || right == bool_type) return common_type(left, right);
  if (left.bits != right.bits) return left.bits > right.bits ? left : right;
  return {left.bits, left.is_signed && right.is_signed};
}

Operand arithmetic(Context& context, std::string_view symbol, Operand left, Operand right, Span span) {
  return compute(context, symbol, std::move(left), std::move(right), false, span);
}

Operand checked_arithmetic(Context& context, std::string_view symbol, Operand left, Operand right,
                           Span span) {
  return compute(context, symbol, std::move(left), std::move(right), true, span);
}

}  // namespace fenceline::parse::clike
