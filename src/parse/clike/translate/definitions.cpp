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
  record.members = &context.namespaces.emplace_back(Namespace{&home, &record});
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
    const Type* type = apply_declarator(context, base, declarator);
    check_complete(context, *type, name.span);
    if (type->is(Kind::Guard)) context.fail(name.span, "a '{}' can only be a local variable", spell(*type));
    add_value(context, name, record.fields.size());
    record.add(name.last, type, declarator.initial());
    if (record.traits.cells > limits::array_cells || record.traits.depth > limits::nesting) {
      context.fail(name.span, "this struct is past the limit of {} scalars or {} levels", limits::array_cells,
                   limits::nesting);
    }
    note_declaration(context, member.specifiers, name, *type);
  }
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
    // One that is only declared here may be defined later.
    const bool is_own = member.kind == Declaration::Kind::Function && !member.is_defaulted;
    if (is_own && member.name.last == Declaration::constructor) record.traits.has_default = true;
    if (is_own && member.name.last == Declaration::destructor) record.traits.has_destructor = true;
    if (is_own && member.parameters.size() == 1 && member.parameters[0].specifiers.name.last == record.name) {
      record.constructs_copies = record.constructs_copies || member.name.last == Declaration::constructor;
      record.assigns_copies = record.assigns_copies || member.name.last == "=";
    }
  }
  record.is_complete = true;
  return type;
}

const Type* define_enum(Context& context, const Declaration& definition) {
  Type shape = *(definition.specifiers.has_type() ? resolve_type(context, definition.specifiers)
                                                  : integer_type(int_type));
  if (!shape.is(Kind::Integer))
    context.fail(definition.specifiers.span, "an enum must be of an integer type");
  shape.name = definition.name.last;
  Namespace& outer = *context.scope;
  Namespace& inner = open_namespace(context, outer, shape.name.empty() ? "enum" : shape.name);
  const Type* type = context.types.add(shape);
  Value value = -1;
  for (const Declarator& enumerator : definition.declarators) {
    const Override scope(context.scope, &inner);
    value = enumerator.initializer ? constant(context, *enumerator.initializer)
                                   : apply(Op::Add, long_type, value, 1);
    if (wrap(value, shape.integer) != value && !definition.specifiers.has_type()) {
      shape.integer = wrap(value, unsigned_type) == value ? unsigned_type : long_type;
      type = context.types.add(shape);
    }
    const Operand named = make_value(type, Expr::constant(value, shape.integer), enumerator.name.span);
    add_value(context, enumerator.name, named);
    if (!definition.is_scoped) outer.values.emplace(enumerator.name.last, named);
  }
  if (!shape.name.empty()) outer.types[shape.name] = type;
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
