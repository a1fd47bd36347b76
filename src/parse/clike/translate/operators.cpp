#include "parse/clike/translate/operators.hpp"

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/class_operators.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/declarations.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/kernel_dialect.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// What `SYMBOL=` does to an atomic.
struct AtomicOperator {
  std::string_view name;
  AtomicOp op;
};
constexpr auto atomic_operators = std::to_array<AtomicOperator>({{"+", AtomicOp::Add},
                                                                 {"-", AtomicOp::Subtract},
                                                                 {"&", AtomicOp::And},
                                                                 {"|", AtomicOp::Or},
                                                                 {"^", AtomicOp::Xor}});

/// In herd7's dialect `*x` is a plain access, whatever `x` points to.
Operand pointee(Context& context, const Operand& pointer) {
  Operand place = dereference(context, as_pointer(context, pointer));
  if (context.is_herd && place.type->is(Kind::Atomic)) place.type = place.type->element;
  return place;
}

void check_assignable(const Context& context, const Operand& place) {
  const Type& type = *place.type;
  if (!place.is_place) context.fail(place.span, "this cannot be assigned to");
  if (!type.is(Kind::AtomicRef)) check_writable(context, place);
  if (!type.is_scalar() && !type.is_atomic() && !type.is(Kind::Opaque) &&
      (!type.is_aggregate() || decays(context, type))) {
    context.fail(place.span, "cannot assign to a whole '{}'", spell(type));
  }
}

/// Stores `value`, and gives what an assignment expression does.
Operand assign(Context& context, const Node& node, Operand place, Operand value) {
  place.span = node.span;
  value = convert(context, std::move(value), place.type);
  const bool wants_place = context.place_wanted == &node;
  const bool is_register = place.local != nullptr && place.expr.is_constant();
  // The write may change the registers that the value and the place are computed from.
  if (place.local != nullptr && !is_register) {
    value = pin(context, std::move(value));
    place = pin(context, std::move(place));
  }
  write(context, place, value);
  if (wants_place) return place;
  return is_register && context.discarded != &node ? read(context, place) : value;
}

/// `place SYMBOL= amount`, `++place` and `place++`.
Operand modify(Context& context, const Node& node, std::string_view symbol, const Operand& place,
               const Operand& amount) {
  check_assignable(context, place);
  const bool gives_old = node.kind == Node::Kind::Postfix;
  if (place.type->is_atomic()) {
    const AtomicOperator* const row = find_row(atomic_operators, symbol);
    if (row == nullptr)
      context.fail(node.name.span, "an atomic has no '{}': use a compare-exchange loop", node.name.last);
    return atomic_operator(context, {row->op, !gives_old}, place, &amount, &node);
  }
  if (is_duration(*place.type)) return place;
  if (!place.type->is_scalar())
    context.fail(node.span, "'{}' has no operator '{}'", spell(*place.type), node.name.last);
  Operand old = to_value(context, place);
  if (gives_old && place.local != nullptr) old = pin(context, std::move(old));
  Operand result = assign(context, node, place, checked_arithmetic(context, symbol, old, amount, node.span));
  return gives_old ? old : result;
}

Operand address(Context& context, const Node& operand) {
  // `&*x` is `x`, atomic as before, and even if it is past the end.
  if (operand.kind == Node::Kind::Prefix && operand.name.last == "*" && context.is(Language::C))
    return evaluate_value(context, operand.operands[0]);
  return pointer_to(context, operand.kind == Node::Kind::Index ? subscript(context, operand, true)
                                                               : evaluate_place(context, operand));
}

/// Whether the node names a whole variable, which has nothing after it.
bool names_a_variable(Context& context, const Node& node) {
  const Symbol* const symbol = node.kind == Node::Kind::Name ? find_value(context, node.name) : nullptr;
  const auto* const local = std::get_if<Operand>(symbol);
  return std::get_if<Global*>(symbol) != nullptr || (local != nullptr && !local->is_alias);
}

/// Stores an evaluated value.
Operand store(Context& context, const Node& node, const Operand& place, Operand value) {
  const Type& type = *place.type;
  if (type.is_atomic()) return atomic_operator(context, {AtomicOp::Store, true}, place, &value, &node);
  if (type.is_scalar()) return assign(context, node, place, std::move(value));
  if (!same_type(type, *value.type))
    context.fail(value.span, "cannot convert '{}' to '{}'", spell(*value.type), spell(type));
  // As in `node = *node.next`, the copy may change what either place is computed from.
  Operand target = pin(context, place);
  if (!type.is(Kind::Opaque)) copy(context, target, pin(context, std::move(value)));
  return target;
}

/// Whether it evaluates both its operands, in no set order. C++17 gives those of a shift one.
bool is_unsequenced(const Context& context, const Node& node) {
  return node.kind == Node::Kind::Binary && !is_one_of(node.name.last, {"&&", "||", ","}) &&
         (context.is(Language::C) || !is_one_of(node.name.last, {"<<", ">>"}));
}

/// Whether C may still be changing `target` when it has the value of `node`.
bool is_still_changing(const Context& context, const Node& node, const Node& target) {
  const auto is_in = [&](const Node& operand) { return is_still_changing(context, operand, target); };
  const Source& source = *context.program.source;
  const bool changes = node.kind == Node::Kind::Assignment || is_one_of(node.name.last, {"++", "--"});
  if (changes && node.operands[0].kind == target.kind && node.operands[0].name.last == target.name.last &&
      source.text(node.operands[0].span) == source.text(target.span))
    return true;
  // A call, and the first operand of these operators, are over by then.
  if (node.kind == Node::Kind::Call || node.kind == Node::Kind::SizeOf) return false;
  if (node.kind == Node::Kind::Conditional ||
      (node.kind == Node::Kind::Binary && !is_unsequenced(context, node)))
    return std::ranges::any_of(std::span(node.operands).subspan(1), is_in);
  return std::ranges::any_of(node.operands, is_in);
}

void collect_leaves(const Context& context, const Node& node, std::vector<const Node*>& leaves) {
  if (!is_unsequenced(context, node)) return leaves.push_back(&node);
  for (const Node& operand : node.operands) collect_leaves(context, operand, leaves);
}

Operand apply_operator(Context& context, const Node& node, std::array<Operand, 2> operands) {
  const std::string_view symbol = node.name.last;
  if (may_overload(context, *operands[0].type, symbol) || may_overload(context, *operands[1].type, symbol)) {
    if (std::optional<Operand> result = call_operator(context, node, operands)) return *result;
    Unordered conversions(context);
    for (Operand& operand : operands) {
      conversions.next();
      operand = pin(context, to_scalar(context, std::move(operand)));
    }
    conversions.finish(node.span);
  }
  return checked_arithmetic(context, symbol, std::move(operands[0]), std::move(operands[1]), node.span);
}

Operand combine_leaves(Context& context, const Node& node, std::span<Operand>& leaves) {
  if (!is_unsequenced(context, node)) return std::exchange(leaves, leaves.subspan(1)).front();
  Operand left = combine_leaves(context, node.operands[0], leaves);
  Operand result =
      apply_operator(context, node, {std::move(left), combine_leaves(context, node.operands[1], leaves)});
  result.span = node.span;
  return result;
}

/// In `a() + b() + c()`, the last call may also come between the others. So a tree of such operators is one
/// set of operands, where it has calls and is small enough for every order to be written out.
std::optional<Operand> evaluate_as_one_set(Context& context, const Node& node) {
  constexpr std::ptrdiff_t most_operands = 4;
  std::vector<const Node*> leaves;
  collect_leaves(context, node, leaves);
  const auto count =
      std::ranges::count_if(leaves, [](const Node* leaf) { return leaf->kind != Node::Kind::Number; });
  if (count < 3 || count > most_operands || context.is(Language::Glsl)) return std::nullopt;
  const auto is_own = [&](const Node* leaf) { return type_of(context, *leaf)->is(Kind::Record); };
  if (std::ranges::any_of(leaves, is_own)) return std::nullopt;
  Unordered order(context);
  std::vector<Operand> values;
  for (const Node* leaf : leaves) {
    order.next();
    values.push_back(pin(context, evaluate_value(context, *leaf)));
  }
  order.finish_operator(node.span);
  std::span<Operand> rest = values;
  return combine_leaves(context, node, rest);
}

}  // namespace

bool has_effects(const Node& node) {
  return node.kind == Node::Kind::Call || node.kind == Node::Kind::Assignment ||
         is_one_of(node.name.last, {"++", "--"}) || std::ranges::any_of(node.operands, has_effects);
}

Operand unary(Context& context, const Node& node) {
  const std::string_view symbol = node.name.last;
  if (symbol == "&") return address(context, node.operands[0]);
  const bool steps = symbol.size() == 2;
  Operand operand = (steps ? evaluate_place : evaluate)(context, node.operands[0]);
  if (may_overload(context, *operand.type, symbol)) {
    // A postfix operator takes a 0 besides.
    const std::array operands = {operand, make_constant(0, node.span)};
    const std::optional<Operand> result =
        call_operator(context, node, std::span(operands).first(node.kind == Node::Kind::Postfix ? 2 : 1));
    if (result) return node.is_arrow ? pointee(context, to_value(context, *result)) : *result;
  }
  if (symbol == "*") return pointee(context, to_scalar(context, std::move(operand)));
  if (symbol == "!") return make_integer(bool_type, negate(to_truth(context, std::move(operand))), node.span);
  const auto number = [&](Value value) {
    const bool is_narrow = context.is(Language::Glsl) && operand.type->is(Kind::Integer);
    return make_constant(value, node.span, is_narrow ? operand.type->integer : int_type);
  };
  if (steps) return modify(context, node, symbol.substr(1), operand, number(1));
  const Operand first = number(symbol == "~" ? -1 : 0);
  return checked_arithmetic(context, symbol == "~" ? "^" : symbol, first,
                            to_integer(context, std::move(operand)), node.span);
}

Operand binary(Context& context, const Node& node) {
  const std::string_view symbol = node.name.last;
  // Either operand may change a local that the other reads, and so may a conversion.
  const bool may_change = has_effects(node.operands[1]) || has_effects(node.operands[0]);
  if (may_change && !context.unit->wants_only_types) {
    if (std::optional<Operand> result = evaluate_as_one_set(context, node)) return *result;
  }
  Unordered order(context);
  std::array<Operand, 2> operands;
  bool may_be_call = false;
  for (std::size_t i = 0; i < 2; ++i) {
    order.next();
    operands[i] = evaluate(context, node.operands[i]);
    const bool is_own = may_overload(context, *operands[i].type, symbol);
    if (!is_own && !may_be_call) operands[i] = to_value(context, std::move(operands[i]));
    if (may_change) operands[i] = pin(context, std::move(operands[i]));
    may_be_call = may_be_call || is_own;
  }
  if (is_unsequenced(context, node)) order.finish_operator(node.span);
  return apply_operator(context, node, std::move(operands));
}

Operand assignment(Context& context, const Node& node) {
  const Node& target = node.operands[0];
  const Node& source = node.operands[1];
  const std::string_view symbol = node.name.last;
  Emitter& code = context.code();

  if (context.is(Language::C) && is_still_changing(context, source, target))
    context.fail(node.span,
                 "this changes a variable twice, in no set order, which is undefined: write two statements");

  // The target's type says how to read the source, but C++17 evaluates the source first. GLSL does not.
  const std::size_t start = code.size();
  if (symbol == "=") declare_if_implicit(context, target, source);
  Operand place = evaluate_place(context, target);
  if (source.is_list() && has_method(*place.type, symbol))
    return call_method(context, {symbol, node.span, node.span, {&source, 1}, place});
  if ((context.is(Language::C) || context.is(Language::Glsl)) && has_effects(source))
    place = pin(context, std::move(place));
  const Emitter::Fragment locate = code.cut(context.is(Language::Glsl) ? code.size() : start);
  const bool may_be_call = may_overload(context, *place.type, symbol);
  Unordered order(context);
  order.next();
  const Type* held = place.type->is_atomic() ? place.type->element : context.types.unqualified(place.type);
  Operand value = source.is_list() ? temporary(context, held, source) : evaluate(context, source);
  if (!may_be_call) value = to_value(context, std::move(value));
  if (has_effects(target)) value = pin(context, std::move(value));
  order.next();
  code.paste(locate);
  if (context.is(Language::C)) order.finish_operator(node.span);

  const bool needs_constructor = symbol == "=" && held->is(Kind::Record) && held->record->has_constructor &&
                                 !same_type(*held, *value.type);
  const bool is_plain_copy = symbol == "=" && same_type(*place.type, *value.type) &&
                             (place.type->record == nullptr || !place.type->record->assigns_copies);
  if (!is_plain_copy && (may_be_call || may_overload(context, *value.type, symbol))) {
    if (std::optional<Operand> result = call_operator(context, node, std::array{place, value}))
      return *result;
  }
  check_assignable(context, place);
  if (needs_constructor && !held->record->assigns_copies)
    value = bind_reference(context, {.kind = Kind::Reference, .element = held, .binds_values = true}, value,
                           &node);
  if (symbol == "=") return store(context, node, place, std::move(value));
  return modify(context, node, symbol.substr(0, symbol.size() - 1), place,
                to_scalar(context, std::move(value)));
}

Operand subscript(Context& context, const Node& node, bool for_address) {
  Unordered operands(context);
  operands.next();
  Operand base = evaluate(context, node.operands[0]);
  if (has_method(*base.type, "["))
    return call_method(context, {"[", node.span, node.span, std::span(node.operands).subspan(1), base});
  const bool is_array = base.type->is(Kind::Array);
  if (!is_array) base = to_value(context, std::move(base));
  if (has_effects(node.operands[1])) base = pin(context, std::move(base));
  operands.next();
  Operand index = to_integer(context, evaluate(context, node.operands[1]));
  if (context.is(Language::C)) operands.finish_operator(node.span);
  if (!is_array) {
    if (!base.type->is(Kind::Pointer))
      context.fail(base.span, "expected an array, found '{}'", spell(*base.type));
    Operand pointer = checked_arithmetic(context, "+", std::move(base), std::move(index), node.span);
    pointer.span = node.span;
    const bool may_be_past = for_address && std::exchange(pointer.may_be_past, false);
    Operand element = for_address ? dereference(context, pointer) : pointee(context, pointer);
    element.may_be_past = may_be_past;
    return element;
  }
  constexpr IntType size_type{64, false};
  const auto count = static_cast<Value>(base.type->count);
  const bool may_be_past = for_address && !(index.expr.is_constant() && index.expr.value < count);
  context.code().require(Expr::make(Op::Less, size_type, widen(index, size_type),
                                    Expr::constant(count + (for_address ? 1 : 0), size_type)),
                         Assert::Kind::OutOfBounds, node.span);
  if (may_be_past && !names_a_variable(context, node.operands[0])) note_step(context, *base.type->element);
  Operand element = element_of(context, base, widen(std::move(index), long_type));
  element.may_be_past = may_be_past;
  return element;
}

}  // namespace fenceline::parse::clike
