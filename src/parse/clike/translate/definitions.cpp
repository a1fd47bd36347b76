#include "parse/clike/translate/definitions.hpp"

#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/declarations.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/sites.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

const Type* new_record(Context& context, Namespace& home, std::string_view name) {
  Record& record = context.types.add_record(name);
  const Type* type = context.types.add({.kind = Kind::Record, .record = &record});
  record.members = &context.namespaces.emplace_back(Namespace{&home, &record, true});
  if (!name.empty()) {
    home.types[name] = type;
    home.inner[name] = record.members;
  }
  return type;
}

void add_fields(Context& context, Record& record, const Declaration& member) {
  if (member.declarators.empty() && member.specifiers.elaborated) {
    new_record(context, *record.members, member.specifiers.name.last);
    return;
  }
  const Type* base = resolve_type(context, member.specifiers);
  const Declaration* inner = member.specifiers.definition.get();
  if (member.declarators.empty() && inner != nullptr && inner->kind == Declaration::Kind::Record &&
      inner->name.last.empty()) {
    context.fail(member.specifiers.span, "give this member a name");
  }
  for (const Declarator& declarator : member.declarators) {
    const Name& name = declarator.name;
    const Type* type =
        aligned(context, apply_declarator(context, base, declarator), member.specifiers, declarator);
    check_complete(context, *type, name.span);
    if (type->is(Kind::Guard)) context.fail(name.span, "a '{}' can only be a local variable", spell(*type));
    add_value(context, name, record.fields.size());
    record.add(name.last, type, declarator.initial());
    record.fields.back().is_mutable = member.specifiers.is_mutable;
    check_bytes(context, record.traits.bytes, name.span);
    if (std::max(record.traits.cells, record.fields.size()) > limits::array_cells ||
        record.traits.depth > limits::nesting) {
      context.fail(name.span, "this struct is past the limit of {} scalars or {} levels", limits::array_cells,
                   limits::nesting);
    }
    note_declaration(context, member.specifiers, name, *type);
  }
}

/// Whether the function can be called with just one argument, an object of its own class.
bool takes_its_own_class(Context& context, const Declaration& function, const Record& record) {
  const std::vector<TypeSyntax>& parameters = function.parameters;
  if (parameters.empty() || (parameters.size() > 1 && !parameters[1].declarator.initializer)) return false;
  const Name& name = parameters[0].specifiers.name;
  const Type* type = find_type(context, name);
  return parameters[0].declarator.pointers.empty() && type != nullptr && type->record == &record;
}

void note_special_member(Context& context, const Declaration& function, Record& record) {
  // One that is only declared here may be defined later.
  if (function.is_defaulted) return;
  const std::string_view name = function.name.last;
  if (name == Declaration::destructor) record.traits.has_destructor = true;
  if (name == Declaration::constructor) record.traits.has_default = record.has_constructor = true;
  if ((name == Declaration::constructor || name == "=") && takes_its_own_class(context, function, record))
    (name == "=" ? record.assigns_copies : record.constructs_copies) = true;
}

const Type* define_record(Context& context, const Declaration& definition) {
  const Name& name = definition.name;
  Namespace& home = home_of(context, name);
  const auto declared = home.types.find(name.last);
  const Type* type = declared != home.types.end() ? declared->second : new_record(context, home, name.last);
  if (!type->is(Kind::Record) || type->record->is_complete)
    context.fail(name.span, "'{}' is defined twice", name.last);
  Record& record = *type->record->members->owner;
  const Override scope(context.scope, record.members);
  for (const Declaration& member : definition.members) {
    const Specifiers& specifiers = member.specifiers;
    if (member.kind == Declaration::Kind::Variables && !specifiers.is_static && !specifiers.is_typedef) {
      add_fields(context, record, member);
    } else {
      declare(context, member);
    }
    if (member.kind == Declaration::Kind::Function) note_special_member(context, member, record);
  }
  record.traits.alignment =
      std::max(record.traits.alignment, alignment_of(context, definition.specifiers.alignments));
  record.is_complete = true;
  return type;
}

/// What an enum with no type of its own is promoted to.
IntType holding(const std::vector<Operand*>& enumerators, IntType first) {
  for (const IntType type : {first, int_type, unsigned_type}) {
    const auto fits = [&](const Operand* one) { return wrap(one->expr.value, type) == one->expr.value; };
    if (std::ranges::all_of(enumerators, fits)) return type;
  }
  const bool has_huge = std::ranges::any_of(
      enumerators, [](const Operand* one) { return !one->type->integer.is_signed && one->expr.value < 0; });
  return {64, !has_huge};
}

const Type* define_enum(Context& context, const Declaration& definition) {
  const bool is_fixed = definition.specifiers.has_type() || definition.is_scoped;
  Type shape = *(definition.specifiers.has_type() ? resolve_type(context, definition.specifiers)
                                                  : integer_type(int_type));
  if (!shape.is(Kind::Integer))
    context.fail(definition.specifiers.span, "an enum must be of an integer type");
  Namespace& outer = *context.scope;
  Namespace& inner = context.namespaces.emplace_back(Namespace{&outer, nullptr, outer.is_lasting});
  std::vector<Operand*> enumerators;
  Operand next = make_constant(0, definition.name.span);
  for (const Declarator& enumerator : definition.declarators) {
    const Override scope(context.scope, &inner);
    if (enumerator.initializer) next = constant_operand(context, *enumerator.initializer);
    if (!next.type->is(Kind::Integer)) context.fail(next.span, "expected a constant number");
    // Inside the braces each has the type of its own value.
    const Value value = next.expr.value;
    const IntType own = wrap(value, next.type->integer) == value ? next.type->integer : long_type;
    add_value(context, enumerator.name,
              make_constant(value, enumerator.name.span, is_fixed ? shape.integer : own));
    enumerators.push_back(&std::get<Operand>(inner.values.at(enumerator.name.last)));
    next.expr.value = apply(Op::Add, long_type, value, 1);
  }
  // C takes `unsigned` if it can, but its enumerators are `int` where they fit.
  const bool is_like_c = !is_fixed && context.is(Language::C);
  if (!is_fixed) shape.integer = holding(enumerators, is_like_c ? unsigned_type : int_type);
  shape.name = definition.name.last;
  shape.is_scoped = definition.is_scoped;
  shape.is_char = false;
  shape.home = outer.is_lasting ? &outer : nullptr;
  const Type* type = context.types.add(shape);
  for (auto& [name, symbol] : inner.values) {
    Operand& named = std::get<Operand>(symbol);
    const bool is_int = is_like_c && wrap(named.expr.value, int_type) == named.expr.value;
    named.type = is_int ? integer_type(int_type) : type;
    named.expr = Expr::constant(named.expr.value, named.type->integer);
    if (!definition.is_scoped) outer.values.emplace(name, named);
  }
  if (!shape.name.empty()) {
    outer.types[shape.name] = type;
    outer.inner[shape.name] = &inner;
  }
  return type;
}

}  // namespace

const Type* declare_record(Context& context, const Name& name) {
  // As in C, `struct node* next;` inside a class declares `node` outside it.
  Namespace* home = &home_of(context, name);
  while (home->owner != nullptr) home = home->parent;
  return new_record(context, *home, name.last);
}

const Type* define_type(Context& context, const Declaration& definition) {
  const auto guard = descend(context, definition.name.span);
  return definition.kind == Declaration::Kind::Enum ? define_enum(context, definition)
                                                    : define_record(context, definition);
}

}  // namespace fenceline::parse::clike
