#include "parse/clike/translate/class_operators.hpp"

#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// A function, and how to call it.
struct OperatorCall {
  Callee callee;
  Call call;
};

std::optional<OperatorCall> find_operator(Context& context, const Node& node, std::string_view symbol,
                                          std::span<const Operand> operands) {
  const std::span<const Node> nodes = stand_in(context, &node, operands);
  std::optional<OperatorCall> found;
  if (const Overloads* methods = find_method(*operands[0].type, symbol)) {
    const CallSite site{
        .arguments = nodes.subspan(1), .span = node.span, .self = operands[0].type, .is_strict = true};
    if (std::optional<Callee> callee = choose_overload(context, *methods, site))
      found = {std::move(*callee), {symbol, node.span, node.span, site.arguments, operands[0], &node}};
  }
  const auto others = context.operators.find(symbol);
  if (others == context.operators.end()) return found;
  std::optional<Callee> callee =
      choose_overload(context, others->second, {.arguments = nodes, .span = node.span, .is_strict = true});
  bool is_meant = false;
  for (std::size_t i = 0; callee && i < operands.size(); ++i) {
    // With no class among the operands, the built-in operator is better than one that converts an enum.
    is_meant = is_meant || operands[i].type->is_aggregate() ||
               (operands[i].type->is_enum() && callee->ranks[i] == Rank::Exact);
  }
  if (!is_meant || (callee->function.scope->owner == nullptr && callee->position > node.span.begin))
    return found;
  if (!found)
    return OperatorCall{std::move(*callee), {symbol, node.span, node.span, nodes, std::nullopt, &node}};
  if (callee->ranks[0] == Rank::UserDefined ||
      (operands.size() > 1 && callee->ranks[1] > found->callee.ranks[0]))
    return found;
  context.fail(node.span, "this could mean a member or a function outside the class: call one by a name");
}

bool compares_by_parts(const Context& context, const Type& type) {
  if (type.is(Kind::Array)) return !decays(context, type);
  return type.is(Kind::Record) && context.is(Language::Glsl);
}

/// Clears `result` if the two differ. A class stops at its first difference, and an array need not.
void compare_parts(Context& context, const Operand& left, const Operand& right, RegisterId result,
                   Span span) {
  const auto guard = descend(context, span);
  const Type& type = *left.type;
  const Expr so_far = Expr::of(result, bool_type);
  if (type.is(Kind::Array)) {
    for (std::size_t i = 0; i < type.count; ++i)
      compare_parts(context, element_of(context, left, i), element_of(context, right, i), result, span);
  } else if (type.is(Kind::Record)) {
    Label end;
    for (const Field& field : type.record->fields) {
      if (!context.is(Language::Glsl)) context.code().jump(end, span, Expr::negation(so_far));
      compare_parts(context, part_of(context, left, field), part_of(context, right, field), result, span);
    }
    context.code().place(end);
  } else {
    Operand first = to_value(context, left);
    Expr same = arithmetic(context, "==", std::move(first), to_value(context, right), span).expr;
    context.code().emit(Assign{result, Expr::make(Op::All, bool_type, so_far, std::move(same))}, span);
  }
}

bool has_class_inside(const Type& type) {
  if (type.is(Kind::Array)) return type.element->is(Kind::Record) || has_class_inside(*type.element);
  return type.is(Kind::Record) && std::ranges::any_of(type.record->fields, [](const Field& field) {
           return field.type->is(Kind::Record) || has_class_inside(*field.type);
         });
}

Operand are_equal(Context& context, std::span<const Operand> operands, Span span) {
  const Type& type = *operands[0].type;
  if (!same_type(type, *operands[1].type))
    context.fail(span, "cannot compare '{}' with '{}'", spell(type), spell(*operands[1].type));
  if (!context.is(Language::Glsl) && (has_class_inside(type) || context.operators.contains("==")) &&
      type.is(Kind::Array))
    context.fail(span,
                 "comparing arrays that may use an operator of your own is not supported: write a loop");
  if (!context.is(Language::Glsl) && has_class_inside(type))
    context.fail(span, "a defaulted '==' on a class with a class inside is not supported: write it out");
  const RegisterId result = context.code().add_registers();
  context.code().emit(Assign{result, Expr::constant(1, bool_type)}, span);
  compare_parts(context, operands[0], operands[1], result, span);
  return make_integer(bool_type, Expr::of(result, bool_type), span);
}

bool is_glsl_vector(const Context& context, const Operand& operand) {
  return context.is(Language::Glsl) && operand.type->is(Kind::Record) && operand.type->record->is_vector;
}

/// A scalar operand goes with each component of the other.
Operand by_components(Context& context, const Node& node, std::span<const Operand> operands) {
  const Type* type = context.types.unqualified(operands[is_glsl_vector(context, operands[0]) ? 0 : 1].type);
  std::vector<Operand> values;
  for (const Operand& operand : operands) {
    if (operand.type->is_aggregate() && !same_type(*type, *operand.type))
      context.fail(node.span, "cannot combine '{}' with '{}'", spell(*type), spell(*operand.type));
    values.push_back(to_value(context, operand));
  }
  if (values.size() == 1) values.insert(values.begin(), make_constant(-1, node.span));
  Operand result = allocate_temporary(context, &node, type, node.span);
  for (const Field& field : type->record->fields) {
    const auto component = [&](const Operand& value) {
      return convert(context, value.is_place ? part_of(context, value, field) : value,
                     value.is_place || !is_one_of(node.name.last, {"<<", ">>"}) ? field.type : value.type);
    };

    Operand left = component(values[0]);
    const Operand part = checked_arithmetic(context, operands.size() == 1 ? "^" : node.name.last,
                                            std::move(left), component(values[1]), node.span);
    write(context, part_of(context, result, field), part);
  }
  return result;
}

/// `==` also with its operands swapped, as C++20 has it.
std::optional<Operand> call_equality(Context& context, const Node& node, std::span<const Operand> operands) {
  std::optional<OperatorCall> found = find_operator(context, node, "==", operands);
  const bool converts = found && std::ranges::count(found->callee.ranks, Rank::UserDefined) > 0;
  if (!found || converts) {
    const std::array swapped = {operands[1], operands[0]};
    const std::optional<OperatorCall> reverse = find_operator(context, node, "==", swapped);
    const bool is_better =
        reverse && (!found || std::ranges::count(reverse->callee.ranks, Rank::UserDefined) == 0);
    found = is_better ? reverse : find_operator(context, node, "==", operands);
  }
  if (found && found->callee.function.syntax->code.block)
    return inline_function(context, found->callee, found->call);
  if (found || compares_by_parts(context, *operands[0].type)) return are_equal(context, operands, node.span);
  return std::nullopt;
}

}  // namespace

bool may_overload(const Context& context, const Type& type, std::string_view symbol) {
  if (type.is_aggregate()) return !decays(context, type);
  return type.is_enum() && context.operators.contains(symbol);
}

std::optional<Operand> call_operator(Context& context, const Node& node, std::span<const Operand> operands) {
  const std::string_view symbol = node.is_arrow ? "->" : node.name.last;
  if (symbol == "==") return call_equality(context, node, operands);
  const bool is_componentwise =
      operands.size() == 1 ? symbol == "~" : is_one_of(symbol, {"&", "|", "^", "+", "-", "*", "<<", ">>"});
  if (is_componentwise &&
      (is_glsl_vector(context, operands.front()) || is_glsl_vector(context, operands.back())))
    return by_components(context, node, operands);
  if (const std::optional<OperatorCall> found = find_operator(context, node, symbol, operands)) {
    const Declaration& syntax = *found->callee.function.syntax;
    if (syntax.is_defaulted && !syntax.is_deleted) return std::nullopt;
    return inline_function(context, found->callee, found->call);
  }
  // The built-in `!=` of enums is better than any that is rewritten.
  const bool rewrites =
      symbol == "!=" && (operands[0].type->is_aggregate() || operands[1].type->is_aggregate());
  const std::optional<Operand> same = rewrites ? call_equality(context, node, operands) : std::nullopt;
  if (!same) return std::nullopt;
  return make_integer(bool_type, negate(to_truth(context, *same)), node.span);
}

}  // namespace fenceline::parse::clike
