#include "parse/clike/translate/expressions.hpp"

#include <fenceline/suggest.hpp>

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"

namespace fenceline::parse::clike {
namespace {

Operand self_of(Context& context, const Name& name) {
  if (!context.frame->self)
    context.fail(name.span, "'{}' needs an object, and there is none here", name.last);
  Operand self = *context.frame->self;
  self.span = name.span;
  return self;
}

Operand named(Context& context, const Name& name) {
  Symbol* symbol = find_value(context, name);
  if (symbol == nullptr) {
    if (name.last == "this") return pointer_to(context, self_of(context, name));
    if (std::optional<Operand> value = builtin_value(context, library_name(context, name), name.span))
      return *value;
    // herd7's registers belong to the thread, not to a block.
    const auto local = context.unit->visible.find(name.last);
    if (context.is(Language::C) && context.frame->caller == nullptr && local != context.unit->visible.end()) {
      return local->second;
    }
    fail_unknown(context, "name", name);
  }
  return std::visit(
      Overloaded{
          [](const Operand& operand) { return operand; },
          [&](Global* global) { return place_of(context, *global, name.span); },
          [&](std::size_t /*field*/) {
            const Operand self = self_of(context, name);
            const Field* field = find_row(self.type->record->fields, name.last);
            if (field == nullptr) context.fail(name.span, "'{}' is another class's member", name.last);
            return member_of(context, self, *field);
          },
          [&](const Overloads&) -> Operand {
            context.fail(name.span, "'{}' is a function: pointers to functions are not supported", name.last);
          },
      },
      *symbol);
}

Operand member(Context& context, const Node& node) {
  const Node& whole = node.operands[0];
  const Name& name = node.name;
  if (whole.kind == Node::Kind::Name && find_value(context, whole.name) == nullptr) {
    if (std::optional<Operand> id = id_component(context, whole.name.last, name.last, node.span)) return *id;
  }
  if (name.last == "is_always_lock_free") return make_constant(1, node.span, bool_type);
  Operand object = evaluate(context, whole);
  if (!object.type->is(Type::Kind::Record)) {
    context.fail(name.span, "'{}' has no member '{}'{}", spell(*object.type), name.last,
                 object.type->is(Type::Kind::Pointer) ? "; did you mean '->'?" : "");
  }
  object.span = node.span;
  const Record& record = *object.type->record;
  if (const Field* field = find_row(record.fields, name.last)) return member_of(context, object, *field);
  if (record.members->values.contains(name.last)) {
    const Override scope(context.scope, record.members);
    return named(context, name);
  }
  std::vector<std::string> names;
  add_names(record.fields, names);
  context.fail(name.span, "'{}' has no member '{}'{}", spell(*object.type), name.last,
               suggest(name.last, names));
}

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

/// The type of `?:`, from those of its arms.
const Type* merged_type(const Type* left, const Type* right) {
  if (left->is(Type::Kind::Integer) && right->is(Type::Kind::Integer) && !same_type(*left, *right)) {
    return integer_type(common_type(left->integer, right->integer));
  }
  const bool left_is_null =
      left->is(Type::Kind::Integer) || (left->is(Type::Kind::Pointer) && left->element->is(Type::Kind::Void));
  return right->is(Type::Kind::Pointer) && left_is_null ? right : left;
}

Operand conditional(Context& context, const Node& node) {
  Emitter& code = context.code();
  Expr condition = to_truth(context, evaluate(context, node.operands[0]));
  const std::size_t start = code.size();
  std::array<Operand, 2> arms;
  std::array<Emitter::Fragment, 2> fragments;
  // An object that is not read here, such as a struct or an atomic, is chosen by its address.
  bool by_address = false;
  for (std::size_t i = 0; i < 2; ++i) {
    arms[i] = evaluate(context, node.operands[i + 1]);
    const Type& type = *arms[i].type;
    if (i == 0 && arms[i].is_place && !type.is_scalar() && !type.is(Type::Kind::Array)) {
      by_address = same_type(type, *type_of(context, node.operands[2]));
    }
    if (!type.is(Type::Kind::Void))
      arms[i] = by_address ? pointer_to(context, arms[i]) : to_value(context, arms[i]);
    fragments[i] = code.cut(start);
  }
  const Type* type = merged_type(arms[0].type, arms[1].type);
  const auto value_of = [&](std::size_t i) {
    code.paste(fragments[i]);
    return type->is(Type::Kind::Void) ? Expr() : address_value(context, convert(context, arms[i], type));
  };
  Operand result = make_value(type, {}, node.span);
  if (condition.is_constant()) {
    result.expr = value_of(condition.value != 0 ? 0 : 1);
  } else if (fragments[0].code.empty() && fragments[1].code.empty()) {
    result.expr = Expr::make(Op::Select, type->integer, {std::move(condition), value_of(0), value_of(1)});
  } else {
    const RegisterId chosen = code.add_registers();
    Label otherwise;
    Label end;
    code.jump(otherwise, node.span, Expr::negation(std::move(condition)));
    code.emit(Assign{chosen, value_of(0)}, node.span);
    code.jump(end, node.span);
    code.place(otherwise);
    code.emit(Assign{chosen, value_of(1)}, node.span);
    code.place(end);
    result.expr = Expr::of(chosen, type->integer);
  }
  return by_address ? dereference(context, result) : result;
}

Operand cast(Context& context, const Node& node) {
  const Type* type = resolve_type(context, node.operands[0]);
  const Node& operand = node.operands[1];
  if (type->is(Type::Kind::Void)) {
    evaluate(context, operand);
    return {};
  }
  if (type->is(Type::Kind::Reference)) {
    const Type* pointer = context.types.pointer_to(type->element);
    return dereference(context,
                       convert(context, pointer_to(context, evaluate(context, operand)), pointer, true));
  }
  if (operand.is_list() || !type->is_scalar()) return temporary(context, type, operand);
  return convert(context, evaluate(context, operand), type, true);
}

Operand size_of(Context& context, const Node& node) {
  const Node& operand = node.operands[0];
  const Type* type = named_type(context, operand);
  if (type == nullptr) type = type_of(context, operand);
  return make_constant(static_cast<Value>(traits_of(*type).bytes), node.span, {64, false});
}

Operand dispatch(Context& context, const Node& node) {
  switch (node.kind) {
    case Node::Kind::Number:
      return make_constant(node.value, node.span, node.integer);
    case Node::Kind::Name:
      return named(context, node.name);
    case Node::Kind::Prefix:
    case Node::Kind::Postfix:
      return unary(context, node);
    case Node::Kind::Binary:
      if (is_one_of(node.name.last, {"&&", "||"})) return logical(context, node);
      if (node.name.last != ",") return binary(context, node);
      discard(context, node.operands[0]);
      return evaluate(context, node.operands[1]);
    case Node::Kind::Assignment:
      return assignment(context, node);
    case Node::Kind::Conditional:
      return conditional(context, node);
    case Node::Kind::Index:
      return subscript(context, node, false);
    case Node::Kind::Member:
      return member(context, node);
    case Node::Kind::Call:
      return call(context, node);
    case Node::Kind::Cast:
      return cast(context, node);
    case Node::Kind::SizeOf:
      return size_of(context, node);
    case Node::Kind::String:
      // Only its truth can matter, as in `assert(ok && "why")`.
      return make_constant(1, node.span, bool_type);
    default:
      context.fail(node.span, "expected an expression, found {}",
                   node.kind == Node::Kind::Type ? "a type" : "a list");
  }
}

}  // namespace

Operand evaluate(Context& context, const Node& node) {
  const auto guard = descend(context, node.span);
  Operand result = dispatch(context, node);
  result.span = node.span;
  return result;
}

Operand evaluate_value(Context& context, const Node& node) {
  return to_value(context, evaluate(context, node));
}

void discard(Context& context, const Node& node) {
  const Operand result = evaluate(context, node);
  // `*x;` is a read, as herd7 has it.
  if (result.is_place && result.type->is_scalar() && node.kind != Node::Kind::Call) read(context, result);
}

void branch(Context& context, const Node& node, bool when, Label& target) {
  const auto guard = descend(context, node.span);
  if (node.kind == Node::Kind::Binary && is_one_of(node.name.last, {"&&", "||"})) {
    // The left operand alone settles `&&` if it is false, and `||` if it is true.
    const bool settles = node.name.last == "||";
    Label skip;
    branch(context, node.operands[0], settles, settles == when ? target : skip);
    branch(context, node.operands[1], when, target);
    context.code().place(skip);
    return;
  }
  Expr truth = to_truth(context, evaluate(context, node));
  context.code().jump(target, node.span, when ? std::move(truth) : negate(std::move(truth)));
}

}  // namespace fenceline::parse::clike
