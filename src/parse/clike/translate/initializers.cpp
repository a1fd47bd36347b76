#include "parse/clike/translate/initializers.hpp"

#include "parse/clike/builtins/locks.hpp"
#include "parse/clike/builtins/mutex.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/calls.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/operators.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/sites.hpp"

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

bool has_constructor(const Type& type) { return type.is(Kind::Record) && type.record->has_constructor; }

void initialize_field(Context& context, const Operand& self, const Field& field, const Node* fallback) {
  const Operand place = part_of(context, self, field);
  if (field.initializer == nullptr) return initialize(context, place, fallback);
  Frame frame{nullptr, context.frame, self};
  const Override current(context.frame, &frame);
  const Override scope(context.scope, self.type->record->members);
  initialize(context, place, field.initializer);
}

/// Whether the code from `start` on uses shared memory, beyond storing what it has computed.
bool does_more_than_store(Emitter& code, std::size_t start) {
  return std::ranges::any_of(std::span(code.body().code).subspan(start), [&](const Instruction& instruction) {
    return is_shared(instruction) && (!std::holds_alternative<Store>(instruction.operation) ||
                                      instruction.origin.calls.size() > code.depth());
  });
}

/// Fills the parts of an aggregate from the front of `items`. As in C, inner braces may be left out. C gives
/// the items no order.
void fill(Context& context, const Operand& place, Items& items, const Node& empty) {
  const Type& type = *place.type;
  const bool is_array = type.is(Kind::Array);
  const bool is_unordered =
      context.is(Language::C) && !context.unit->threads.empty() && std::ranges::any_of(items, has_effects);
  std::size_t sharing = 0;
  Unordered order(context);
  for (std::size_t i = 0; i < (is_array ? type.count : type.record->fields.size()); ++i) {
    order.next();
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
      const std::size_t start = context.code().size();
      initialize(context, part, item);
      if (is_unordered && does_more_than_store(context.code(), start)) ++sharing;
      items = items.subspan(1);
    }
  }
  if (is_unordered && place.local != nullptr) order.finish(empty.span);
  // The items of an object in memory could be reordered only together with their stores.
  if (sharing > 1 && place.local == nullptr)
    context.fail(empty.span,
                 "these initialisers run in no set order, which is not supported here: assign each part");
}

/// GLSL takes the components of all the arguments in turn, and one scalar for every component.
void initialize_vector(Context& context, const Operand& place, const Node& list) {
  std::vector<Operand> parts;
  for (const Node& item : list.operands) {
    const Operand value = evaluate(context, item);
    if (!value.type->is(Kind::Record)) {
      parts.push_back(pin(context, to_value(context, value)));
      continue;
    }
    for (const Field& field : value.type->record->fields)
      parts.push_back(pin(context, to_value(context, part_of(context, value, field))));
  }
  const std::vector<Field>& fields = place.type->record->fields;
  if (parts.size() != 1 && parts.size() < fields.size())
    context.fail(list.span, "a '{}' needs {} values, or one", spell(*place.type), fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i)
    write(context, part_of(context, place, fields[i]),
          convert(context, parts[i % parts.size()], fields[i].type));
}

void initialize_aggregate(Context& context, const Operand& place, const Node& list) {
  Items items = list.operands;
  if (context.is(Language::Glsl) && place.type->is(Kind::Record) && place.type->record->is_vector &&
      !items.empty())
    return initialize_vector(context, place, list);
  // `std::array` takes its elements in a second pair of braces.
  if (place.type->name == "array" && items.size() == 1 && items[0].is_list()) items = items[0].operands;
  fill(context, place, items, {Node::Kind::Braces, list.span});
  if (items.empty()) return;
  context.fail(items[0].span, "{}",
               items[0].kind == Node::Kind::Designated ? "name the members in the order of their declarations"
                                                       : "too many initialisers");
}

void copy_object(Context& context, const Operand& place, const Operand& value) {
  const Type& type = *place.type;
  if (!same_type(type, *value.type))
    context.fail(value.span, "cannot convert '{}' to '{}'", spell(*value.type), spell(type));
  if (traits_of(type).has_destructor)
    context.fail(value.span, "copying '{}', which has a destructor, is not supported", spell(type));
  copy(context, place, value);
}

/// `item` makes a new object of the place's type, and C++17 lets the place be that object.
void build_in_place(Context& context, const Operand& place, const Node& item) {
  const Override builder(context.builder, &item);
  const Override built(context.built, &place);
  const Operand result = evaluate(context, item);
  const bool is_built = result.local == place.local && result.category != Category::Temporary;
  if (!is_built && !context.unit->wants_only_types) copy_object(context, place, result);
}

/// Gives false if no constructor takes no arguments, or that one is defaulted.
bool construct(Context& context, const Operand& place, Items items, bool is_implicit, bool has_braces) {
  const Type& type = *place.type;
  const std::optional<Callee> callee = choose_overload(context, *find_method(type, Declaration::constructor),
                                                       {items, place.span, nullptr, is_implicit});
  if (!callee && !items.empty())
    context.fail(place.span, "no constructor of '{}' takes these arguments", spell(type));
  if (!callee) return false;
  const Declaration& syntax = *callee->function.syntax;
  if (!syntax.is_defaulted || syntax.is_deleted) {
    inline_function(context, *callee,
                    {type.record->name, place.span, place.span, items, place, nullptr, has_braces});
  } else if (!items.empty()) {
    copy_object(context, place, evaluate(context, items[0]));
  }
  return !syntax.is_defaulted || !items.empty();
}

/// `T()` zeroes a class with no constructor of its own, and only then runs those of its members.
void initialize_from_zero(Context& context, const Operand& place) {
  std::vector<Cell> cells;
  flatten(*place.type, "", cells);
  for (std::size_t i = 0; i < cells.size() && place.local == nullptr; ++i) {
    write(context,
          part_of(context, place, integer_type(cells[i].type), Expr::constant(cells[i].offset, long_type)),
          make_constant(0, place.span, cells[i].type));
  }
  initialize_members(context, place, {});
  if (place.local == nullptr || !place.local->unset) return;
  // A register with no value holds 0.
  const auto first = std::ranges::lower_bound(place.local->cells, place.expr.value, {}, &Cell::offset);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const RegisterId mark(*place.local->unset + (first - place.local->cells.begin()) + i);
    context.code().emit(Assign{mark, Expr::constant(0, bool_type)}, place.span);
  }
}

void initialize_record(Context& context, const Operand& place, const Node* initializer,
                       bool is_cast = false) {
  const Type& type = *place.type;
  const bool is_list = initializer != nullptr && initializer->is_list();
  const Items items =
      is_list ? Items(initializer->operands) : Items(initializer, initializer != nullptr ? 1 : 0);
  if (items.size() == 1 && !items[0].is_list() && items[0].kind != Node::Kind::Designated) {
    const Node& item = items[0];
    const Type* built = item.kind == Node::Kind::Call ? named_type(context, item.operands[0]) : nullptr;
    if (built != nullptr && same_type(*built, type)) return initialize(context, place, &item.operands[1]);
    const Operand source = describe(context, item);
    const bool is_same = same_type(type, *source.type);
    if (is_same && source.category == Category::Temporary && item.kind != Node::Kind::Member &&
        item.kind != Node::Kind::Index) {
      return build_in_place(context, place, item);
    }
    if (is_same ? !type.record->constructs_copies : !is_list && !has_constructor(type))
      return copy_object(context, place, evaluate(context, item));
  }
  const bool has_braces = is_list && initializer->kind == Node::Kind::Braces;
  if (has_constructor(type) && construct(context, place, items, !is_list && !is_cast, has_braces)) return;
  if (is_list && items.empty() && (!has_braces || has_constructor(type)) && traits_of(type).has_default)
    return initialize_from_zero(context, place);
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
  if (item == nullptr) return convert(context, make_constant(0, span), type);
  const Operand value = evaluate(context, *item);
  // `T x(a)` and `T x{a}` may use an `explicit` conversion.
  return convert(context, to_scalar(context, value, type, item != initializer), type);
}

void initialize(Context& context, const Operand& place, const Node* initializer) {
  const Type& type = *place.type;
  const auto guard = descend(context, place.span);
  if (type.is(Kind::Guard)) return construct_guard(context, place, initializer);
  if (type.is(Kind::Mutex) && initializer == nullptr) return start_mutex(context, place);
  // Only C++ gives an atomic a first value.
  const bool has_default = traits_of(type).has_default && !(type.is(Kind::Atomic) && context.is(Language::C));
  if (initializer == nullptr && !has_default) return leave_unset(context, place);
  if (type.is(Kind::Record)) return initialize_record(context, place, initializer);
  if (type.is(Kind::Array) && initializer == nullptr) {
    for (std::size_t i = 0; i < type.count; ++i) initialize(context, element_of(context, place, i), nullptr);
  } else if (type.is(Kind::Array) && initializer->is_list()) {
    initialize_aggregate(context, place, *initializer);
  } else if (type.is_scalar()) {
    write(context, place, scalar_initializer(context, initializer, &type, place.span));
  } else {
    const Node* item = sole_item(context, initializer);
    const bool refers = type.is(Kind::Reference) || type.is(Kind::AtomicRef);
    initialize_from(context, place,
                    item == nullptr ? make_constant(0, place.span)
                                    : (refers ? evaluate_place : evaluate)(context, *item));
  }
}

void initialize_local(Context& context, const Operand& place, const Node* initializer) {
  Unit& unit = *context.unit;
  const std::size_t before = unit.left_unset;
  initialize(context, place, initializer);
  if (place.local != nullptr || unit.left_unset == before || context.is_herd) return;
  const auto found = std::ranges::find(unit.stacked.rbegin(), unit.stacked.rend(),
                                       RegisterId(place.expr.value), &Unit::Stacked::address);
  if (found != unit.stacked.rend()) found->may_be_unset = true;
}

void initialize_from(Context& context, const Operand& place, const Operand& value) {
  const Type& type = *place.type;
  if (type.is(Kind::Block) || (type.is(Kind::Opaque) && value.type->is(Kind::Opaque))) return;
  if (type.is(Kind::Reference) || type.is(Kind::AtomicRef))
    return initialize_reference(context, place, value);
  if (has_constructor(type))
    return initialize_record(context, place, stand_in(context, type.record, {&value, 1}).data());
  if (type.is_aggregate()) return copy_object(context, place, value);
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
  const bool is_whole_list = reference.element->is_aggregate() && initializer.operands.size() != 1;
  const Node* item = is_whole_list ? &initializer : sole_item(context, &initializer);
  const bool builds = item == nullptr || item->is_list() ||
                      (item != &initializer && reference.element->is_aggregate() &&
                       !same_type(*reference.element, *type_of(context, *item)));
  const Operand value =
      builds ? temporary(context, reference.element, initializer) : evaluate_place(context, *item);
  return bind_reference(context, reference, value, &initializer);
}

Operand bind_reference(Context& context, const Type& reference, const Operand& given, const void* key) {
  const Type* type = reference.element;
  Operand value = given;
  if (type->is_scalar()) {
    if (const std::optional<Callee> callee = choose_conversion(context, value, type, false))
      value = inline_function(context, *callee, {"operator", value.span, value.span, {}, value});
  }
  const bool takes_temporary = type->qualifiers.is_const || reference.binds_values;
  if (value.is_place && (takes_temporary ? identical : same_type)(*type, *value.type)) {
    if (!type->qualifiers.is_const && !type->is(Kind::AtomicRef)) check_writable(context, value);
    note_same_scope(context, *type, *value.type);
    Operand place = pin(context, value);
    place.type = type;
    return place;
  }
  if (!takes_temporary) {
    context.fail(value.span, "'{}' must refer to a variable of type '{}'", spell(reference), spell(*type));
  }
  if (traits_of(*type).has_destructor)
    context.fail(value.span, "a temporary '{}', which has a destructor, is not supported: name it",
                 spell(*type));
  Operand place = allocate_temporary(context, key, type, value.span);
  if (type->is_scalar()) {
    write_first(context, place, convert(context, value, type), true);
  } else {
    initialize_from(context, place, value);
  }
  return place;
}

Operand as_alias(Operand place) {
  place.category = Category::Named;
  place.is_alias = true;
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
  Operand place = allocate_temporary(context, &initializer, type, initializer.span);
  Operand object = place;
  object.category = Category::Named;
  if (type->is(Kind::Record) && !initializer.is_list()) {
    initialize_record(context, object, &initializer, true);
  } else {
    initialize_local(context, object, &initializer);
  }
  return place;
}

void end_temporaries(Context& context, std::size_t first) {
  std::vector<Operand>& temporaries = context.unit->temporaries;
  for (; temporaries.size() > first; temporaries.pop_back()) {
    end_life(context, temporaries.back());
    retire(temporaries.back());
  }
}

void keep_temporaries(Context& context, std::size_t first, Span span) {
  Unit& unit = *context.unit;
  const bool is_in_a_block = !unit.threads.empty() && !unit.wants_only_types;
  for (std::size_t i = first; i < unit.temporaries.size() && is_in_a_block; ++i)
    context.frame->cleanups.push_back({unit.temporaries[i], {span.end, context.frame->block_end}});
  unit.temporaries.resize(first);
}

void destroy(Context& context, const Operand& place) {
  const Type& type = *place.type;
  if (!traits_of(type).has_destructor) return;
  if (type.is(Kind::Guard)) return destroy_guard(context, place);
  if (type.is(Kind::Array)) {
    for (std::size_t i = type.count; i-- > 0;) destroy(context, element_of(context, place, i));
    return;
  }
  const Overloads* const own = find_method(type, Declaration::destructor);
  if (own != nullptr && !own->back().syntax->is_defaulted)
    call_method(context, place, Declaration::destructor, place.span);
  const std::vector<Field>& fields = type.record->fields;
  for (std::size_t i = fields.size(); i-- > 0;) destroy(context, part_of(context, place, fields[i]));
}

}  // namespace fenceline::parse::clike
