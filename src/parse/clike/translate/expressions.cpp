#include "parse/clike/translate/expressions.hpp"

#include <fenceline/suggest.hpp>

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/builtins/mutex.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/conditionals.hpp"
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
    const std::string word = library_name(context, name);
    if (word == "nullptr") return make_value(null_type(), Expr::constant(0, long_type), name.span);
    if (std::optional<Operand> value = builtin_value(context, word, name.span)) return *value;
    if (std::optional<Operand> value = mutex_constant(word, name.span)) return *value;
    // herd7's registers belong to the thread, not to a block.
    const auto local = context.unit->visible.find(name.last);
    if (context.is(Language::C) && context.frame->caller == nullptr && local != context.unit->visible.end()) {
      if (local->second.local != nullptr) local->second.local->is_alive = true;
      return local->second;
    }
    fail_unknown(context, "name", name);
  }
  return std::visit(
      Overloaded{
          [](const Operand& operand) { return operand; },
          [&](Skipped) -> Operand {
            context.fail(
                name.span,
                "a jump goes past the declaration of '{}', which is not supported: declare it earlier",
                name.last);
          },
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
  Operand object = context.place_wanted == &node ? evaluate_place(context, whole) : evaluate(context, whole);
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

/// An expression with no use is still a read in herd7's dialect, and if it is volatile or C's atomic.
void read_if_needed(Context& context, const Operand& unused, const Node& node) {
  if (!unused.is_place || node.kind == Node::Kind::Call) return;
  const Type& type = *unused.type;
  if (type.is_scalar() ? context.is_herd || type.qualifiers.is_volatile
                       : type.is_atomic() && context.is(Language::C))
    to_value(context, unused);
}

Operand cast(Context& context, const Node& node) {
  const Type* type = resolve_type(context, node.operands[0]);
  const Node& operand = node.operands[1];
  const Specifiers& written = node.operands[0].type->specifiers;
  if (!written.elaborated && operand.kind == Node::Kind::Prefix &&
      std::get_if<Operand>(find_value(context, written.name)) != nullptr)
    context.fail(written.span, "'{}' is both a type and a variable here: rename one", written.name.last);
  if (type->is(Type::Kind::Void)) {
    discard(context, operand);
    return {};
  }
  if (type->is(Type::Kind::Reference)) {
    const Type* pointer = context.types.pointer_to(type->element);
    const Operand place = evaluate_place(context, operand);
    if (type->element->is_scalar() && !same_layout(*type->element, *place.type) &&
        place.type->is(Type::Kind::Record))
      context.fail(node.span, "a cast from a class to '{}' is not supported", spell(*type));
    Operand result = dereference(context, convert(context, pointer_to(context, place), pointer, true));
    result.category = type->binds_values ? Category::Moved : Category::Named;
    return result;
  }
  if (operand.is_list() || !type->is_scalar()) {
    const std::size_t earlier = context.unit->temporaries.size();
    Operand result = temporary(context, type, operand);
    // C's compound literal lives as long as its block.
    if (context.is(Language::C)) keep_temporaries(context, earlier, node.span);
    return result;
  }
  return convert(context, evaluate(context, operand), type, true);
}

Operand size_of(Context& context, const Node& node) {
  const Node& operand = node.operands[0];
  const Type* type = named_type(context, operand);
  if (type == nullptr) type = type_of(context, operand);
  if (type->is(Type::Kind::Reference)) type = type->element;
  check_complete(context, *type, operand.span);
  if (type->is(Type::Kind::Opaque) || type->is(Type::Kind::Guard) || type->is(Type::Kind::Block))
    context.fail(node.span, "the size of a '{}' is not known", spell(*type));
  // In C, a truth value is an `int`.
  const bool is_computed =
      operand.kind == Node::Kind::Binary || (operand.kind == Node::Kind::Prefix && operand.name.last == "!");
  if (context.is(Language::C) && is_computed && type->integer == bool_type) type = integer_type(int_type);
  const Traits traits = traits_of(*type);
  return make_constant(static_cast<Value>(node.kind == Node::Kind::SizeOf ? traits.bytes : traits.alignment),
                       node.span, {64, false});
}

/// What `path` names in an object of this type at address 0.
Operand offset_of(Context& context, const Type* type, const Node& path) {
  const bool is_inner = path.kind == Node::Kind::Member || path.kind == Node::Kind::Index;
  const Operand whole = is_inner ? offset_of(context, type, path.operands[0])
                                 : Operand{type, Expr::constant(0, long_type), nullptr, true, path.span};
  if (path.kind == Node::Kind::Index && whole.type->is(Type::Kind::Array))
    return element_of(context, whole, Expr::constant(constant(context, path.operands[1]), long_type));
  const Field* field =
      whole.type->record != nullptr ? find_row(whole.type->record->fields, path.name.last) : nullptr;
  if (field == nullptr) context.fail(path.span, "'{}' has no such member", spell(*whole.type));
  return part_of(context, whole, *field);
}

Operand dispatch(Context& context, const Node& node) {
  switch (node.kind) {
    case Node::Kind::Number:
      return make_value(node.is_char ? char_type() : integer_type(node.integer),
                        Expr::constant(node.value, node.integer), node.span);
    case Node::Kind::Evaluated:
      return context.evaluated[node.value];
    case Node::Kind::Name:
      return named(context, node.name);
    case Node::Kind::Prefix:
    case Node::Kind::Postfix:
      return unary(context, node);
    case Node::Kind::Binary:
      if (is_one_of(node.name.last, {"&&", "||"})) return logical(context, node);
      if (node.name.last != ",") return binary(context, node);
      discard(context, node.operands[0]);
      return (context.place_wanted == &node ? evaluate_place : evaluate)(context, node.operands[1]);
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
    case Node::Kind::AlignOf:
      return size_of(context, node);
    case Node::Kind::OffsetOf:
      return make_constant(
          offset_of(context, resolve_type(context, node.operands[0]), node.operands[1]).expr.value, node.span,
          {64, false});
    case Node::Kind::String:
      return make_value(string_type(), Expr::constant(0, long_type), node.span);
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

Operand evaluate_place(Context& context, const Node& node) {
  // In C and GLSL those operators give values.
  const bool gives_places = context.is(Language::Cpp) || context.is(Language::Cuda);
  const Override wanted(context.place_wanted, gives_places ? &node : nullptr);
  return evaluate(context, node);
}

std::span<const Node> stand_in(Context& context, const void* key, std::span<const Operand> operands) {
  std::array<Node, 2>& nodes = context.stand_ins[key];
  for (std::size_t i = 0; i < operands.size(); ++i) {
    nodes[i] = {
        .kind = Node::Kind::Evaluated, .span = operands[i].span, .value = std::ssize(context.evaluated)};
    context.evaluated.push_back(operands[i]);
  }
  return std::span(nodes).first(operands.size());
}

void Unordered::forget(bool are_whole, Span span) {
  // GLSL goes from left to right.
  if (context_.is(Language::Glsl)) return;
  // All threads find the same value in a cell that starts as any, and that nothing writes.
  context_.code().forget_order(starts_, are_whole, span, [&] {
    const Type* type = integer_type(bool_type);
    const std::size_t object = add_object(context_, "(order of the operands)", *type, span);
    context_.program.objects[object].cells[0].start = Cell::Start::Any;
    return read(context_, {type, Expr::constant(address_of(object), long_type), nullptr, true, span}).expr;
  });
}

Operand evaluate_value(Context& context, const Node& node) {
  return to_value(context, evaluate(context, node));
}

void discard(Context& context, const Node& node) {
  const Override discarded(context.discarded, &node);
  read_if_needed(context, evaluate(context, node), node);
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
