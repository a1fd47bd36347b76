#include "parse/clike/translate/herd_state.hpp"

#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/globals.hpp"
#include "parse/clike/translate/kernel_dialect.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/resolve_type.hpp"

namespace fenceline::parse::clike {
namespace {

Global* find_location(Context& context, std::string_view name) {
  const auto found = context.root.values.find(name);
  Global** global = found == context.root.values.end() ? nullptr : std::get_if<Global*>(&found->second);
  return global == nullptr ? nullptr : *global;
}

/// The `y` of `x = y` or `x = &y`, unless it is a constant.
const Name* location_in(Context& context, const Node* value) {
  if (value == nullptr) return nullptr;
  if (value->kind == Node::Kind::Prefix && value->name.last == "&") value = value->operands.data();
  const bool is_location =
      value->kind == Node::Kind::Name && value->name.last != "NULL" && value->name.last != "true" &&
      value->name.last != "false" &&
      (find_value(context, value->name) == nullptr || find_location(context, value->name.last) != nullptr);
  return is_location ? &value->name : nullptr;
}

const Type* location_type(Context& context, const TypeSyntax& parameter) {
  const Type* type = resolve_parameter(context, parameter);
  const Name& name = parameter.declarator.name;
  if (!type->is(Type::Kind::Pointer) || name.last.empty()) {
    context.fail(name.span, "a thread's parameter names a shared location, as in 'int* x'");
  }
  check_complete(context, *type->element, name.span);
  // In herd7's dialect an access is atomic or not, and a location is neither.
  return context.types.unqualified(type->element->is(Type::Kind::Atomic) ? type->element->element
                                                                         : type->element);
}

Operand address_of_location(Context& context, Global& global, const Type* pointer, Span span) {
  const Operand place = place_of(context, global, span);
  return convert(context, place.type->is(Type::Kind::Array) ? place : pointer_to(context, place), pointer);
}

Operand first_value_of_register(Context& context, const Declarator& declarator) {
  if (!declarator.initializer) return make_constant(0, declarator.name.span);
  const Name* target = location_in(context, declarator.initial());
  Global* global = target != nullptr ? find_location(context, target->last) : nullptr;
  return global != nullptr ? pointer_to(context, place_of(context, *global, target->span))
                           : constant_operand(context, *declarator.initializer);
}

}  // namespace

bool is_in_herd_dialect(const Context& context, const std::vector<Declaration>& test) {
  return context.is(Language::C) && std::ranges::any_of(test, [](const Declaration& entry) {
           return entry.kind == Declaration::Kind::Location || entry.kind == Declaration::Kind::Register ||
                  (entry.kind == Declaration::Kind::Thread && !entry.parameters.empty());
         });
}

bool is_typed_location(Context& context, const Declaration& entry) {
  return context.is_herd && context.is(Language::Linux) && entry.kind == Declaration::Kind::Variables &&
         entry.specifiers.in_block && entry.declarators.size() == 1 &&
         location_in(context, entry.declarators[0].initial()) != nullptr;
}

void declare_locations(Context& context, const std::vector<Declaration>& test) {
  std::map<std::string_view, const TypeSyntax*> parameters;
  for (const Declaration& thread : test) {
    if (thread.kind != Declaration::Kind::Thread) continue;
    for (const TypeSyntax& parameter : thread.parameters)
      parameters.emplace(parameter.declarator.name.last, &parameter);
  }
  const Type* number = declared_as(context, integer_type(int_type));
  const auto type_for = [&](std::string_view name, const Type* otherwise) {
    const auto parameter = parameters.find(name);
    return parameter == parameters.end() ? otherwise : location_type(context, *parameter->second);
  };
  const auto location = [&](const Name& name) -> Global& {
    Global* known = find_location(context, name.last);
    return known != nullptr ? *known : declare_global(context, name, type_for(name.last, number), nullptr);
  };

  std::vector<std::pair<const Global*, const Name*>> pointers;
  for (const Declaration& entry : test) {
    if (entry.kind != Declaration::Kind::Location && !is_typed_location(context, entry)) continue;
    const Declarator& declarator = entry.declarators[0];
    const Name* target = location_in(context, declarator.initial());
    const Type* type =
        entry.specifiers.has_type()
            ? resolve_type(context, entry.specifiers)
            : type_for(declarator.name.last, target != nullptr ? context.types.pointer_to(number) : number);
    const Global& global =
        declare_global(context, declarator.name, apply_declarator(context, type, declarator),
                       target != nullptr ? nullptr : declarator.initial());
    if (target != nullptr) pointers.emplace_back(&global, target);
  }
  for (const auto& [global, target] : pointers) {
    const Value address = address_of(location(*target).object);
    std::vector<Cell>& cells = context.program.objects[global->object].cells;
    if (cells.size() != 1 || !(cells[0].is_pointer || context.is_untyped)) {
      context.fail(target->span, "'{}' holds an address, so a thread must take it as 'int** {}'",
                   global->name.last, global->name.last);
    }
    cells[0].initial = address;
  }
  for (const auto& parameter : parameters) location(parameter.second->declarator.name);
  for (const Declaration& entry : test) {
    if (entry.kind != Declaration::Kind::Register) continue;
    if (const Name* target = location_in(context, entry.declarators[0].initial());
        target != nullptr && context.is(Language::Linux))
      location(*target);
  }
}

void enter_thread(Context& context, const ThreadGroup& group, const std::vector<Declaration>& test) {
  for (const TypeSyntax& parameter : group.syntax->parameters) {
    const Name& name = parameter.declarator.name;
    const Type* pointer = resolve_parameter(context, parameter);
    location_type(context, parameter);
    add_value(context, name,
              address_of_location(context, *find_location(context, name.last), pointer, name.span));
  }
  for (const Declaration& entry : test) {
    if (entry.kind != Declaration::Kind::Register) continue;
    const std::string_view thread = entry.name.last.substr(entry.name.last.starts_with('P') ? 1 : 0);
    if (group.syntax->kind != Declaration::Kind::Thread || thread != group.syntax->name.last.substr(1))
      continue;
    const Declarator& declarator = entry.declarators[0];
    const bool has_type = entry.specifiers.has_type();
    if (!declarator.initializer && !has_type) continue;
    const Operand value = first_value_of_register(context, declarator);
    const Type* type = has_type
                           ? apply_declarator(context, resolve_type(context, entry.specifiers), declarator)
                           : declared_as(context, value.type);
    const Operand place = allocate(context, &entry, type, declarator.name.last, declarator.name.span);
    context.unit->visible[declarator.name.last] = place;
    write(context, place, convert(context, value, type));
  }
}

}  // namespace fenceline::parse::clike
