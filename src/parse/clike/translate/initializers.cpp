#include "parse/clike/translate/initializers.hpp"

#include "parse/clike/builtins/locks.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;
using Items = std::span<const Node>;

/// The expression inside `(x)` or `{x}`; null for an empty list.
const Node* sole_item(const Context& context, const Node* node) {
  while (node != nullptr && node->is_list()) {
    if (node->operands.size() > 1) context.fail(node->operands[1].span, "too many initialisers");
    node = node->operands.empty() ? nullptr : node->operands.data();
  }
  return node;
}

bool has_constructor(const Type& type) { return has_method(type, Declaration::constructor); }

void initialize_field(Context& context, const Operand& self, const Field& field, const Node* fallback) {
  const Operand place = part_of(context, self, field);
  if (field.initializer == nullptr) return initialize(context, place, fallback);
  Frame frame{nullptr, context.frame, self};
  const Override current(context.frame, &frame);
  const Override scope(context.scope, self.type->record->members);
  initialize(context, place, field.initializer);
}

/// Fills the parts of an aggregate from the front of `items`. As in C, inner braces may be left out.
void fill(Context& context, const Operand& place, Items& items, const Node& empty) {
  const Type& type = *place.type;
  const bool is_array = type.is(Kind::Array);
  for (std::size_t i = 0; i < (is_array ? type.count : type.record->fields.size()); ++i) {
    const Field* field = is_array ? nullptr : &type.record->fields[i];
    const Operand part = is_array ? element_of(context, place, i) : part_of(context, place, *field);
    const Node* item = items.empty() ? nullptr : items.data();
    if (item != nullptr && item->kind == Node::Kind::Designated) {
      item = field != nullptr && item->name.last == field->name ? item->operands.data() : nullptr;
    }
    if (item == nullptr) {
      is_array ? initialize(context, part, &empty) : initialize_field(context, place, *field, &empty);
    } else if (part.type->is_aggregate() && !item->is_list() && !has_constructor(*part.type) &&
               !same_type(*part.type, *type_of(context, *item))) {
      fill(context, part, items, empty);
    } else {
      initialize(context, part, item);
      items = items.subspan(1);
    }
  }
}

void initialize_aggregate(Context& context, const Operand& place, const Node& list) {
  Items items = list.operands;
  // `std::array` takes its elements in a second pair of braces.
  if (place.type->name == "array" && items.size() == 1 && items[0].is_list() &&
      (!place.type->element->is_aggregate() ||
       (!items[0].operands.empty() && items[0].operands[0].is_list()))) {
    items = items[0].operands;
  }
  fill(context, place, items, {Node::Kind::Braces, list.span});
  if (items.empty()) return;
  context.fail(items[0].span, "{}",
               items[0].kind == Node::Kind::Designated ? "name the members in the order of their declarations"
                                                       : "too many initialisers");
}

void initialize_record(Context& context, const Operand& place, const Node* initializer) {
  const Type& type = *place.type;
  const bool is_list = initializer != nullptr && initializer->is_list();
  const Items items =
      is_list ? Items(initializer->operands) : Items(initializer, initializer != nullptr ? 1 : 0);
  if (items.size() == 1 && !items[0].is_list() && items[0].kind != Node::Kind::Designated) {
    // `T x = T(a)` builds in place.
    const Type* built =
        items[0].kind == Node::Kind::Call ? named_type(context, items[0].operands[0]) : nullptr;
    if (built != nullptr && same_type(*built, type)) return initialize(context, place, &items[0].operands[1]);
    // A function's result is built in place too.
    const bool is_result = items[0].kind == Node::Kind::Call && items[0].operands[0].name.last != "move";
    const bool is_bitwise = is_result || !type.record->constructs_copies;
    if ((!is_list && !has_constructor(type)) ||
        (is_bitwise && same_type(type, *type_of(context, items[0])))) {
      return initialize_from(context, place, evaluate(context, items[0]));
    }
  }
  if (has_constructor(type)) {
    const auto& constructors = std::get<Overloads>(type.record->members->values.at(Declaration::constructor));
    if (const Function* chosen = choose_overload(context, constructors, items)) {
      inline_function(context, constructors, *chosen,
                      {type.record->name, place.span, place.span, items, place});
      return;
    }
    if (!items.empty()) context.fail(place.span, "no constructor of '{}' takes these arguments", spell(type));
  }
  if (is_list) return initialize_aggregate(context, place, *initializer);
  initialize_members(context, place, {});
}

/// A reference or `atomic_ref` that is stored as an address.
void initialize_reference(Context& context, const Operand& place, const Operand& value) {
  const Type& type = *place.type;
  if (type.is(Kind::AtomicRef) && value.type->is(Kind::AtomicRef)) return copy(context, place, value);
  if (!value.is_place || !same_layout(*type.element, *value.type)) {
    context.fail(value.span, "'{}' must refer to a variable of type '{}'", spell(type), spell(*type.element));
  }
  write(context, place, pointer_to(context, value));
}

}  // namespace

Operand scalar_initializer(Context& context, const Node* initializer, const Type* type, Span span) {
  const Node* item = sole_item(context, initializer);
  return convert(context, item != nullptr ? evaluate(context, *item) : make_constant(0, span), type);
}

void initialize(Context& context, const Operand& place, const Node* initializer) {
  const Type& type = *place.type;
  const auto guard = descend(context, place.span);
  if (type.is(Kind::Guard)) return construct_guard(context, place, initializer);
  if (initializer == nullptr && !traits_of(type).has_default) return;
  if (type.is(Kind::Record)) return initialize_record(context, place, initializer);
  if (type.is(Kind::Array) && initializer == nullptr) {
    for (std::size_t i = 0; i < type.count; ++i) initialize(context, element_of(context, place, i), nullptr);
  } else if (type.is(Kind::Array) && initializer->is_list()) {
    initialize_aggregate(context, place, *initializer);
  } else {
    const Node* item = sole_item(context, initializer);
    initialize_from(context, place,
                    item != nullptr ? evaluate(context, *item) : make_constant(0, place.span));
  }
}

void initialize_from(Context& context, const Operand& place, const Operand& value) {
  const Type& type = *place.type;
  if (type.is(Kind::Block)) return;
  if (type.is(Kind::Reference) || type.is(Kind::AtomicRef))
    return initialize_reference(context, place, value);
  if (type.is_aggregate()) {
    if (!same_type(type, *value.type)) {
      context.fail(value.span, "cannot convert '{}' to '{}'", spell(*value.type), spell(type));
    }
    if (traits_of(type).has_destructor) {
      context.fail(value.span, "copying '{}', which has a destructor, is not supported", spell(type));
    }
    return copy(context, place, value);
  }
  if (value.is_place && !type.is_scalar() && !value.type->is_scalar() && same_type(type, *value.type)) {
    context.fail(value.span, "'{}' cannot be copied: pass it by reference", spell(type));
  }
  const Type* held = type.is(Kind::Atomic)  ? type.element
                     : type.is(Kind::Mutex) ? integer_type(type.integer)
                                            : &type;
  write(context, place, convert(context, value, held));
}

void initialize_members(Context& context, const Operand& self, Items given) {
  const Record& record = *self.type->record;
  if (given.size() == 1 && given[0].name.last == record.name)
    return initialize(context, self, given[0].operands.data());
  for (const Node& item : given) {
    if (find_row(record.fields, item.name.last) == nullptr) {
      context.fail(item.name.span, "'{}' has no member '{}'", record.name, item.name.last);
    }
  }
  for (const Field& field : record.fields) {
    const auto item = std::ranges::find(given, field.name, [](const Node& node) { return node.name.last; });
    if (item == given.end()) {
      initialize_field(context, self, field, nullptr);
    } else {
      Operand member = part_of(context, self, field);
      member.span = item->span;
      initialize(context, member, item->operands.data());
    }
  }
}

Operand bind_reference(Context& context, const Type& reference, const Node& initializer) {
  const Node* item = reference.element->is_aggregate() && initializer.operands.size() != 1
                         ? &initializer
                         : sole_item(context, &initializer);
  const Operand value = item == nullptr || item->is_list()
                            ? temporary(context, reference.element, initializer)
                            : evaluate(context, *item);
  return bind_reference(context, reference, value, &initializer);
}

Operand bind_reference(Context& context, const Type& reference, const Operand& value, const void* key) {
  const Type* type = reference.element;
  if (value.is_place && same_type(*type, *value.type)) {
    Operand place = pin(context, value);
    place.type = type;
    return place;
  }
  if (!type->qualifiers.is_const && !reference.binds_values) {
    context.fail(value.span, "'{}' must refer to a variable of type '{}'", spell(reference), spell(*type));
  }
  Operand place = allocate(context, key, type, "temporary", value.span);
  if (type->is_scalar()) {
    write_first(context, place, convert(context, value, type), true);
  } else {
    initialize_from(context, place, value);
  }
  return place;
}

Operand temporary(Context& context, const Type* type, const Node& initializer) {
  type = deduce(context, type, &initializer);
  if (type->is_scalar()) {
    const Node* item = sole_item(context, &initializer);
    return convert(context, item != nullptr ? evaluate(context, *item) : make_constant(0, initializer.span),
                   type, true);
  }
  if (traits_of(*type).has_destructor) {
    context.fail(initializer.span, "this '{}' has no name, so it would be destroyed at once: name it",
                 spell(*type));
  }
  check_complete(context, *type, initializer.span);
  Operand place = allocate(context, &initializer, type, "temporary", initializer.span);
  initialize(context, place, &initializer);
  return place;
}

void destroy(Context& context, const Operand& place) {
  const Type& type = *place.type;
  if (!traits_of(type).has_destructor) return;
  if (type.is(Kind::Guard)) return destroy_guard(context, place);
  if (type.is(Kind::Array)) {
    for (std::size_t i = type.count; i-- > 0;) destroy(context, element_of(context, place, i));
    return;
  }
  if (has_method(type, Declaration::destructor))
    call_method(context, place, Declaration::destructor, place.span);
  const std::vector<Field>& fields = type.record->fields;
  for (std::size_t i = fields.size(); i-- > 0;) destroy(context, part_of(context, place, fields[i]));
}

}  // namespace fenceline::parse::clike
