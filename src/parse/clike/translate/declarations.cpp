#include "parse/clike/translate/declarations.hpp"

#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"
#include "parse/clike/translate/sites.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

bool in_code(const Context& context) { return context.unit != nullptr && context.scope->owner == nullptr; }
bool in_thread(const Context& context) {
  return context.frame->caller == nullptr && !context.unit->threads.empty();
}

bool is_in_scope(const Context& context, std::string_view name, const Operand& place) {
  for (const Namespace* space = context.scope; space != nullptr; space = space->parent) {
    const auto found = space->values.find(name);
    const auto* other = found == space->values.end() ? nullptr : std::get_if<Operand>(&found->second);
    if (other != nullptr && other->is_place && other->local == place.local) return true;
  }
  return false;
}

/// A local starts at 0 each time, so that no value seems to live from one iteration of a loop to the next.
void clear(Context& context, const Operand& place) {
  if (place.local == nullptr) return;
  std::vector<Cell> cells;
  flatten(*place.type, "", cells);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    context.code().emit(Assign{RegisterId(place.local->first + i), Expr::constant(0, cells[i].type)},
                        place.span);
  }
}

void define_local(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                  const Type* type) {
  const Name& name = declarator.name;
  const Node* initializer = declarator.initial();
  if (type->is(Kind::Reference)) {
    if (initializer == nullptr) context.fail(name.span, "a reference needs something to refer to");
    return add_value(context, name, bind_reference(context, *type, *initializer));
  }
  if (specifiers.is_constexpr && type->is_scalar() && initializer != nullptr) {
    const Operand value = constant_operand(context, *initializer, type);
    return write_first(context, declare_local(context, &declarator, name, type), value, true);
  }
  const Operand place = declare_local(context, &declarator, name, type);
  if (type->is_scalar() && initializer != nullptr) {
    // An order or scope must be a constant where it is used.
    const bool is_constant = type->qualifiers.is_const || !type->name.empty();
    return write_first(context, place, scalar_initializer(context, initializer, type, name.span),
                       is_constant);
  }
  // herd7's `int r0;` keeps the value that the initial state gave it.
  if (!context.is(Language::C) || !in_thread(context) || !type->is_scalar()) clear(context, place);
  initialize(context, place, initializer);
  if (type->is(Kind::AtomicRef)) note_declaration(context, specifiers, name, *type);
  if (traits_of(*type).has_destructor) {
    context.frame->cleanups.push_back({place, {name.span.end, context.frame->block_end}});
  }
}

void define_shared(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                   const Type* type) {
  const Name& name = declarator.name;
  if (const auto known = context.statics.find(&declarator); known != context.statics.end()) {
    return add_value(context, name, known->second);
  }
  if (type->is(Kind::Guard)) context.fail(name.span, "a '{}' can only be a local variable", spell(*type));
  Global& global = declare_global(context, name, type, declarator.initial());
  // Each GLSL invocation has its own copy of a variable that is in no block and is not `shared`.
  global.per_thread =
      specifiers.is_thread_local || (context.is(Language::Glsl) && !specifiers.in_block &&
                                     !type->qualifiers.per_workgroup && !type->qualifiers.is_const);
  note_declaration(context, specifiers, name, *type);
  if (context.unit != nullptr) {
    context.statics[&declarator] = &global;
    initialize_global(context, global);
  }
}

/// `int Lock::count = 0;`
void define_static_member(Context& context, const Declarator& declarator) {
  Symbol* symbol = find_value(context, declarator.name);
  if (symbol == nullptr) fail_unknown(context, "name", declarator.name);
  if (Global** global = std::get_if<Global*>(symbol); global != nullptr && declarator.initializer) {
    (*global)->initializer = declarator.initial();
  }
}

void define_alias(Context& context, std::string_view name, const Type* type) {
  context.scope->types[name] = type;
  if (type->is(Kind::Record)) context.scope->inner[name] = type->record->members;
  if (Namespace* enumerators =
          type->is(Kind::Integer) ? find_namespace(context, {{}, type->name}) : nullptr) {
    context.scope->inner[name] = enumerators;
  }
}

void declare_variables(Context& context, const Declaration& declaration) {
  const Specifiers& specifiers = declaration.specifiers;
  const Type* base = resolve_type(context, specifiers);
  for (const Declarator& declarator : declaration.declarators) {
    const Name& name = declarator.name;
    const Node* initializer = declarator.initial();
    if (!name.path.empty()) {
      define_static_member(context, declarator);
      continue;
    }
    if (specifiers.is_extern && initializer == nullptr && !base->qualifiers.per_workgroup) continue;
    const Type* type = apply_declarator(context, base, declarator);
    if (specifiers.is_typedef) {
      define_alias(context, name.last, type);
      if (type->is_atomic()) note_declaration(context, specifiers, name, *type);
      continue;
    }
    type = context.types.qualified(deduce(context, type, initializer), {.is_const = specifiers.is_constexpr});
    check_complete(context, *type, name.span);
    const bool is_static =
        specifiers.is_static || specifiers.is_thread_local || type->qualifiers.per_workgroup;
    if (in_code(context) && !is_static) {
      define_local(context, specifiers, declarator, type);
    } else if (type->is_scalar() && type->qualifiers.is_const && initializer != nullptr) {
      add_value(context, name, constant_operand(context, *initializer, type));
    } else if (type->is(Kind::Reference) && initializer != nullptr) {
      Operand place;
      build_unit(context, {}, [&] { place = bind_reference(context, *type, *initializer); });
      if (place.local != nullptr || !place.expr.is_constant())
        context.fail(initializer->span, "expected a shared variable");
      add_value(context, name, place);
    } else {
      define_shared(context, specifiers, declarator, type);
    }
  }
}

void declare_function(Context& context, const Declaration& function) {
  Namespace& home = home_of(context, function.name);
  auto* overloads =
      std::get_if<Overloads>(&home.values.try_emplace(function.name.last, Overloads()).first->second);
  if (overloads == nullptr) context.fail(function.name.span, "'{}' is declared twice", function.name.last);
  overloads->push_back({&function, &home});
}

void declare_namespace(Context& context, const Declaration& declaration) {
  Namespace* space = context.scope;
  for (const std::string_view part : declaration.name.path) space = &open_namespace(context, *space, part);
  if (!declaration.name.last.empty()) space = &open_namespace(context, *space, declaration.name.last);
  const Override scope(context.scope, space);
  for (const Declaration& member : declaration.members) declare(context, member);
}

/// The library's names need no `using`, so one that names nothing of the test's own has no effect.
void declare_using(Context& context, const Declaration& declaration) {
  const Name& name = declaration.name;
  Namespace* space = find_namespace(context, name);
  if (declaration.kind == Declaration::Kind::UsingName) {
    if (const Type* type = find_type(context, name)) define_alias(context, name.last, type);
    if (const Symbol* symbol = find_value(context, name)) context.scope->values.emplace(name.last, *symbol);
  } else if (space != nullptr && declaration.kind == Declaration::Kind::UsingNamespace) {
    context.scope->used.push_back(space);
  } else if (space != nullptr) {
    context.scope->inner[declaration.declarators[0].name.last] = space;
  }
}

}  // namespace

void declare(Context& context, const Declaration& declaration) {
  switch (declaration.kind) {
    case Declaration::Kind::Variables:
      return declare_variables(context, declaration);
    case Declaration::Kind::Function:
      return declare_function(context, declaration);
    case Declaration::Kind::Namespace:
      return declare_namespace(context, declaration);
    case Declaration::Kind::UsingNamespace:
    case Declaration::Kind::UsingName:
    case Declaration::Kind::NamespaceAlias:
      return declare_using(context, declaration);
    case Declaration::Kind::StaticAssert:
      if (constant(context, declaration.arguments[0]) != 0) return;
      context.fail(declaration.arguments[0].span, "this static assertion fails");
    default:
      // Threads, and herd7's initial state, wait until all else is declared.
      return;
  }
}

Global& declare_global(Context& context, const Name& name, const Type* type, const Node* initializer) {
  Global& global = context.globals.emplace_back(Global{type, name, initializer, context.scope});
  add_value(context, name, &global);
  global.object = add_object(context, std::string(name.last), *type, name.span);
  return global;
}

Operand declare_local(Context& context, const void* key, const Name& name, const Type* type) {
  std::map<std::string_view, Operand>& visible = context.unit->visible;
  const auto earlier = in_thread(context) ? visible.find(name.last) : visible.end();
  // Locals of one name in separate blocks are one register to the final condition.
  const bool shares = earlier != visible.end() && earlier->second.local != nullptr && type->is_scalar() &&
                      same_type(*type, *earlier->second.type) &&
                      !is_in_scope(context, name.last, earlier->second);
  Operand place = allocate(context, key, type, name.last, name.span);
  if (shares && place.local != nullptr) place.local->first = earlier->second.local->first;
  if (in_thread(context) && (earlier == visible.end() || !is_in_scope(context, name.last, earlier->second))) {
    visible[name.last] = place;
  }
  add_value(context, name, place);
  return place;
}

void declare_if_implicit(Context& context, const Node& target, const Node& source) {
  if (!context.is(Language::C) || target.kind != Node::Kind::Name || !in_thread(context) ||
      context.unit->visible.contains(target.name.last) || find_value(context, target.name) != nullptr) {
    return;
  }
  const Type* type = deduce(context, context.types.add({Kind::Auto}), &source);
  if (type->integer == bool_type || !type->is_scalar()) type = integer_type(int_type);
  declare_local(context, &target, target.name, type);
}

}  // namespace fenceline::parse::clike
