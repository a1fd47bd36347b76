#include "parse/clike/translate/conditionals.hpp"

#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// The type of `?:`, from those of its arms.
const Type* merged_type(Context& context, const Type* left, const Type* right) {
  if (left->is(Kind::Integer) && right->is(Kind::Integer)) {
    return identical(*left, *right) && !context.is(Language::C)
               ? left
               : integer_type(arithmetic_type(context, left->integer, right->integer));
  }
  if (!right->is(Kind::Pointer) || right->name == "nullptr_t")
    return left->is_scalar() && !left->is(Kind::Pointer) ? right : left;
  if (!left->is(Kind::Pointer) || left->name == "nullptr_t") return right;
  const Type* element = right->element->is(Kind::Void) ? right->element : left->element;
  return context.types.pointer_to(
      context.types.qualified(element, left->element->qualifiers | right->element->qualifiers));
}

/// The value of an arm, as it goes into the result.
Expr arm_value(Context& context, const Operand& arm, const Type* type) {
  if (type->is(Kind::Void)) return {};
  const Operand value = convert(context, arm, type);
  drop_bounds(context, value);
  return address_value(context, value);
}

Operand merge(Context& context, Expr condition, const std::array<Operand, 2>& arms,
              const std::array<Emitter::Fragment, 2>& fragments, Span span) {
  Emitter& code = context.code();
  const Type* type = merged_type(context, arms[0].type, arms[1].type);
  if (context.unit->wants_only_types)
    return make_value(type, Expr::of(code.add_registers(), type->integer), span);
  if (condition.is_constant()) {
    const std::size_t taken = condition.value != 0 ? 0 : 1;
    code.paste(fragments[taken]);
    return type->is(Kind::Void) ? Operand{} : convert(context, arms[taken], type);
  }
  const std::size_t start = code.size();
  std::array<Expr, 2> values;
  std::array<Emitter::Fragment, 2> whole;
  for (std::size_t i = 0; i < 2; ++i) {
    code.paste(fragments[i]);
    values[i] = arm_value(context, arms[i], type);
    whole[i] = code.cut(start);
  }
  // To the kernel, `?:` is a branch: the result carries no dependency from the condition.
  if (whole[0].code.empty() && whole[1].code.empty() && !context.is(Language::Linux)) {
    return make_value(
        type, Expr::make(Op::Select, type->integer, {std::move(condition), values[0], values[1]}), span);
  }
  const RegisterId chosen = code.add_registers();
  Label otherwise;
  Label end;
  code.jump(otherwise, span, Expr::negation(std::move(condition)));
  code.paste(whole[0]);
  code.emit(Assign{chosen, values[0]}, span);
  code.jump(end, span);
  code.place(otherwise);
  code.paste(whole[1]);
  code.emit(Assign{chosen, values[1]}, span);
  code.place(end);
  return make_value(type, Expr::of(chosen, type->integer), span);
}

}  // namespace

Operand logical(Context& context, const Node& node) {
  Emitter& code = context.code();
  const bool is_and = node.name.last == "&&";
  Expr left = to_truth(context, evaluate(context, node.operands[0]));
  const std::size_t start = code.size();
  Expr right = to_truth(context, evaluate(context, node.operands[1]));
  const Emitter::Fragment second = code.cut(start);
  if (left.is_constant() && (left.value != 0) != is_and)
    return make_integer(bool_type, std::move(left), node.span);
  if (second.code.empty()) {
    return make_integer(bool_type,
                        Expr::make(is_and ? Op::All : Op::Any, bool_type, std::move(left), std::move(right)),
                        node.span);
  }
  const RegisterId result = code.add_registers();
  const Expr so_far = Expr::of(result, bool_type);
  Label end;
  code.emit(Assign{result, std::move(left)}, node.span);
  code.jump(end, node.span, is_and ? Expr::negation(so_far) : so_far);
  code.paste(second);
  code.emit(Assign{result, std::move(right)}, node.span);
  code.place(end);
  return make_integer(bool_type, so_far, node.span);
}

Operand conditional(Context& context, const Node& node) {
  Emitter& code = context.code();
  const bool wants_place = context.place_wanted == &node;
  Expr condition = to_truth(context, evaluate(context, node.operands[0]));
  const std::size_t start = code.size();
  std::array<Operand, 2> arms;
  std::array<Emitter::Fragment, 2> fragments;
  for (std::size_t i = 0; i < 2; ++i) {
    const Node& arm = node.operands[i + 1];
    arms[i] = wants_place ? evaluate_place(context, arm) : evaluate(context, arm);
    fragments[i] = code.cut(start);
  }
  // An object that is not read here, such as a struct or an atomic, is chosen by its address.
  const bool is_one_place = arms[0].is_place && arms[1].is_place && identical(*arms[0].type, *arms[1].type);
  const bool is_read = arms[0].type->is_scalar() || decays(context, *arms[0].type);
  const bool is_of_a_kind = arms[0].category == arms[1].category;
  const bool by_address = is_one_place && (!is_read || (wants_place && is_of_a_kind));
  const Category category = arms[0].category;
  if (by_address && !is_of_a_kind &&
      (wants_place || (arms[0].type->record != nullptr && arms[0].type->record->constructs_copies)))
    context.fail(node.span,
                 "a '?:' between a variable and a temporary object is not supported here: write an 'if'");
  for (std::size_t i = 0; i < 2; ++i) {
    if (arms[i].type->is(Kind::Void)) continue;
    code.paste(fragments[i]);
    arms[i] = by_address ? pointer_to(context, arms[i]) : to_scalar(context, arms[i]);
    fragments[i] = code.cut(start);
  }
  Operand result = merge(context, std::move(condition), arms, fragments, node.span);
  if (!by_address) return result;
  result = dereference(context, result);
  result.category = is_of_a_kind ? category : Category::Named;
  return result;
}

Operand choose_place(Context& context, Expr condition, const Operand& chosen, const Operand& other) {
  return dereference(
      context, merge(context, std::move(condition), {pointer_to(context, chosen), pointer_to(context, other)},
                     {}, chosen.span));
}

}  // namespace fenceline::parse::clike
