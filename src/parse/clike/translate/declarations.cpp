#include "parse/clike/translate/declarations.hpp"

#include <fenceline/error.hpp>
#include <fenceline/suggest.hpp>

#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/globals.hpp"
#include "parse/clike/translate/initializers.hpp"
#include "parse/clike/translate/interface.hpp"
#include "parse/clike/translate/kernel_dialect.hpp"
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

/// Whether the function has an `auto` parameter. Each instance of such a function would have its own static
/// locals.
bool is_generic(const Declaration* function) {
  return function != nullptr && std::ranges::any_of(function->parameters, [](const TypeSyntax& parameter) {
           return parameter.specifiers.name.last == "auto";
         });
}

bool is_in_scope(const Context& context, std::string_view name, const Operand& place) {
  for (const Namespace* space = context.scope; space != nullptr; space = space->parent) {
    const auto found = space->values.find(name);
    const auto* other = found == space->values.end() ? nullptr : std::get_if<Operand>(&found->second);
    if (other != nullptr && other->is_place && other->local == place.local) return true;
  }
  return false;
}

/// Notes the name, so that a jump past its declaration is seen.
void add_local(Context& context, const Name& name, const Operand& meaning, const Operand& owned) {
  add_value(context, name, meaning);
  context.frame->cleanups.push_back({owned,
                                     {name.span.end, context.frame->block_end},
                                     &context.scope->values.at(name.last),
                                     context.code().size()});
}

Operand new_local(Context& context, const void* key, const Name& name, const Type* type) {
  std::map<std::string_view, Operand>& visible = context.unit->visible;
  const auto earlier = in_thread(context) ? visible.find(name.last) : visible.end();
  const bool replaces = earlier != visible.end() && !is_in_scope(context, name.last, earlier->second);
  Operand place = allocate(context, key, type, name.last, name.span);
  // Locals of one name in separate blocks are one register to the final condition.
  if (const Local* other = replaces ? earlier->second.local : nullptr;
      other != nullptr && place.local != nullptr && type->is_scalar()) {
    if (same_type(*type, *other->type) || (context.is_untyped && other->type->is_scalar())) {
      place.local->first = other->first;
      if (other->unset) place.local->unset = other->unset;
    } else if (context.is_herd && context.is(Language::Linux)) {
      context.fail(name.span, "the register '{}' has had another type", name.last);
    }
  }
  if (in_thread(context) && (earlier == visible.end() || replaces)) visible[name.last] = place;
  return place;
}

void define_scalar(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                   const Type* type) {
  const Node& initializer = *declarator.initializer;
  const bool is_constant = type->qualifiers.is_const && !depends_on_the_call(context, initializer);
  const Operand place = declare_local(context, &declarator, declarator.name, type);
  // Its own initialiser can name it, but not read it, except as one of herd7's registers in a kernel's test.
  if (!context.is_herd || !context.is(Language::Linux)) retire(place);
  const Operand value = specifiers.is_constexpr ? constant_operand(context, initializer, type)
                                                : scalar_initializer(context, &initializer, type, place.span);
  if (place.local != nullptr) {
    place.local->is_alive = true;
    place.local->is_constant = is_constant;
  }
  // An order or scope must be a constant where it is used.
  write_first(context, place, value, type->qualifiers.is_const || type->is_enum());
}

void define_local(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                  const Type* type) {
  const Name& name = declarator.name;
  const Node* initializer = declarator.initial();
  const std::size_t temporaries = context.unit->temporaries.size();
  if (type->is(Kind::Reference)) {
    if (initializer == nullptr) context.fail(name.span, "a reference needs something to refer to");
    const Operand place = bind_reference(context, *type, *initializer);
    if (place.category == Category::Temporary) keep_temporaries(context, temporaries, name.span);
    return declare_reference(context, name, place);
  }
  if (type->is_scalar() && initializer != nullptr)
    return define_scalar(context, specifiers, declarator, type);
  // Saves translating the body again.
  if (initializer == nullptr && !context.is_herd && !traits_of(*type).has_default)
    context.unset.insert(&declarator);
  const Operand place = declare_local(context, &declarator, name, type);
  // herd7's `int r0;` keeps the value that the initial state gave it.
  if (context.is_herd && in_thread(context) && type->is_scalar()) return;
  initialize_local(context, place, initializer);
  // A member that is a reference keeps what the braces give it alive.
  if (type->is(Kind::Record) && !type->record->has_constructor)
    keep_temporaries(context, temporaries, name.span);
  if (type->is(Kind::AtomicRef)) note_declaration(context, specifiers, name, *type);
}

/// Makes a const scalar that is no local a name for its value. Gives false if it must be a variable.
bool define_constant(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                     const Type* type) {
  if (!type->is_scalar() || !type->qualifiers.is_const || type->qualifiers.is_volatile ||
      !declarator.initializer || specifiers.is_constant_memory || is_specialization_constant(specifiers) ||
      depends_on_the_call(context, *declarator.initializer)) {
    return false;
  }
  std::optional<Operand> value;
  try {
    value = constant_operand(context, *declarator.initializer, type);
  } catch (const Error&) {
    if (specifiers.is_constexpr) throw;
    return false;
  }
  add_value(context, declarator.name, *value);
  return true;
}

void define_lasting_reference(Context& context, const Declarator& declarator, const Type& type) {
  const Node& initializer = *declarator.initializer;
  if (depends_on_the_call(context, initializer)) context.fail(initializer.span, "expected a shared variable");
  Operand place;
  Frame outside;
  const Override frame(context.frame, &outside);
  const auto unit = build_unit(context, {}, [&] { place = bind_reference(context, type, initializer); });
  if (place.local != nullptr || !place.expr.is_constant() || unit->code.touches_shared(0, unit->code.size()))
    context.fail(initializer.span, "expected a variable that all threads share");
  add_value(context, declarator.name, as_alias(place));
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
  check_layout(context, specifiers);
  const Type* base = resolve_type(context, specifiers);
  for (const Declarator& declarator : declaration.declarators) {
    const Name& name = declarator.name;
    const Node* initializer = declarator.initial();
    if (!name.path.empty()) {
      define_static_member(context, declarator);
      continue;
    }
    if (specifiers.is_extern && initializer == nullptr && !base->qualifiers.per_workgroup) {
      if (in_code(context))
        context.fail(name.span, "'extern' is not supported inside a function: remove this line");
      continue;
    }
    const Type* type = aligned(context, apply_declarator(context, base, declarator), specifiers, declarator);
    if (specifiers.is_typedef) {
      define_alias(context, name.last, type);
      if (type->is_atomic()) note_declaration(context, specifiers, name, *type);
      continue;
    }
    const bool is_const = specifiers.is_constexpr || specifiers.is_constant_memory || specifiers.is_uniform;
    type = context.types.qualified(deduce(context, type, initializer), {.is_const = is_const});
    check_complete(context, *type, name.span);
    const bool is_static =
        specifiers.is_static || specifiers.is_thread_local || type->qualifiers.per_workgroup;
    if (in_code(context) && is_static && is_generic(context.frame->syntax))
      context.fail(name.span, "a static local is not supported in a function with an 'auto' parameter");
    if (in_code(context) && !is_static) {
      define_local(context, specifiers, declarator, type);
    } else if (type->is(Kind::Reference) && initializer != nullptr) {
      define_lasting_reference(context, declarator, *type);
    } else if (!define_constant(context, specifiers, declarator, type)) {
      define_global(context, specifiers, declarator, type);
    }
  }
}

/// Any two very short names are alike, so those do not count.
bool resembles_a_shared_variable(const Context& context, std::string_view name) {
  std::vector<std::string> shared;
  shared.reserve(context.globals.size());
  for (const Global& global : context.globals) shared.emplace_back(global.name.last);
  return name.size() > 2 && !suggest(name, shared).empty();
}

bool is_operator(std::string_view name) { return name.find_first_of("+-*/%&|^~!=<>") == 0; }

void declare_function(Context& context, const Declaration& function) {
  const std::string_view name = function.name.last;
  Namespace* home = &home_of(context, function.name);
  const Function declared{&function, home};
  const bool is_member = home->owner != nullptr && !function.specifiers.is_friend;
  if (name == "&" && function.parameters.size() == (is_member ? 0 : 1))
    context.fail(function.name.span, "overloading the address operator is not supported");
  if (!is_member && is_operator(name)) return context.operators[name].push_back(declared);
  while (!is_member && home->owner != nullptr) home = home->parent;
  auto* overloads = std::get_if<Overloads>(&home->values.try_emplace(name, Overloads()).first->second);
  if (overloads == nullptr) context.fail(function.name.span, "'{}' is declared twice", name);
  overloads->push_back(declared);
  if (!is_member && (home != &context.root || function.specifiers.is_friend))
    context.in_namespaces.insert(name);
}

void declare_namespace(Context& context, const Declaration& declaration) {
  Namespace* space = context.scope;
  for (const std::string_view part : declaration.name.path) space = &open_namespace(context, *space, part);
  if (!declaration.name.last.empty()) space = &open_namespace(context, *space, declaration.name.last);
  if (!declaration.is_scoped && space != context.scope) context.scope->used.push_back(space);
  const Override scope(context.scope, space);
  for (const Declaration& member : declaration.members) declare(context, member);
}

/// The library's names need no `using`, so one that names nothing of the test's own has no effect.
void declare_using(Context& context, const Declaration& declaration) {
  const Name& name = declaration.name;
  Namespace* space = find_namespace(context, name);
  if (declaration.kind == Declaration::Kind::UsingName) {
    if (const Type* type = find_type(context, name)) define_alias(context, name.last, type);
    const Symbol* const symbol = find_value(context, name);
    if (symbol == nullptr) return;
    const auto [entry, is_new] = context.scope->values.emplace(name.last, *symbol);
    auto* const here = std::get_if<Overloads>(&entry->second);
    const auto* const there = std::get_if<Overloads>(symbol);
    if (!is_new && here != nullptr && there != nullptr && here != there)
      here->insert(here->end(), there->begin(), there->end());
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
    case Declaration::Kind::Block:
      if (context.unit != nullptr) context.fail(declaration.name.span, "a block cannot be inside a function");
      return declare_block(context, declaration);
    case Declaration::Kind::Layout:
      return declare_local_size(context, declaration);
    case Declaration::Kind::StaticAssert:
      if (constant(context, declaration.arguments[0]) != 0) return;
      context.fail(declaration.arguments[0].span, "this static assertion fails");
    default:
      // Threads, and herd7's initial state, wait until all else is declared.
      return;
  }
}

Operand declare_local(Context& context, const void* key, const Name& name, const Type* type) {
  Operand place = new_local(context, key, name, type);
  add_local(context, name, place, place);
  begin_life(context, place);
  return place;
}

void declare_reference(Context& context, const Name& name, const Operand& place) {
  add_local(context, name, as_alias(place), {});
}

void declare_if_implicit(Context& context, const Node& target, const Node& source) {
  if (!context.is(Language::C) || target.kind != Node::Kind::Name || !in_thread(context) ||
      context.unit->visible.contains(target.name.last) || find_value(context, target.name) != nullptr) {
    return;
  }
  // A misspelt store must not pass for a new register.
  if (!context.is_herd && resembles_a_shared_variable(context, target.name.last)) return;
  const Type* type = deduce(context, context.types.add({Kind::Auto}), &source);
  if (type->integer == bool_type || !type->is_scalar()) type = integer_type(int_type);
  add_value(context, target.name, new_local(context, &target, target.name, declared_as(context, type)));
}

}  // namespace fenceline::parse::clike
