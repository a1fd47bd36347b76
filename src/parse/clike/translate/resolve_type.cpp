#include "parse/clike/translate/resolve_type.hpp"

#include <bit>

#include "parse/clike/builtins/kernel.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/definitions.hpp"
#include "parse/clike/translate/kernel_dialect.hpp"
#include "parse/clike/translate/names.hpp"
#include "parse/clike/translate/sites.hpp"
#include "support/limits.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// A bare name gives its declared type. Any other place gives a reference ([dcl.type.decltype]).
const Type* declared_type(Context& context, const Node& node) {
  const bool is_name =
      !node.is_parenthesized && (node.kind == Node::Kind::Name || node.kind == Node::Kind::Member);
  const Operand operand = describe(context, node, !is_name);
  const bool refers =
      is_name ? operand.is_alias : operand.is_place && operand.category != Category::Temporary;
  if (!refers) return operand.type;
  return context.types.add({.kind = Kind::Reference,
                            .element = operand.type,
                            .binds_values = operand.category == Category::Moved});
}

const Type* base_type(Context& context, const Specifiers& specifiers) {
  if (specifiers.is_char) return char_type();
  if (specifiers.integer) return integer_type(*specifiers.integer);
  if (specifiers.definition) return define_type(context, *specifiers.definition);
  const Name& name = specifiers.name;
  if (name.last == "decltype") return declared_type(context, specifiers.arguments[0]);
  if (name.last == "typeof") return type_of(context, specifiers.arguments[0]);
  if (const Type* type = find_type(context, name)) return type;
  if (const Type* type = context.is(Language::Linux) ? kernel_type(name.last) : nullptr) return type;
  if (specifiers.elaborated) return declare_record(context, name);
  if (const Type* type =
          builtin_type(context, library_name(context, name), specifiers.arguments, specifiers.span)) {
    return type;
  }
  fail_unknown(context, "type", name.last.empty() ? Name{{}, "", specifiers.span} : name);
}

/// How many types lie inside one another, not counting members.
int depth_of(const Type* type) {
  int depth = 0;
  for (; type != nullptr; type = type->element) ++depth;
  return depth;
}

const Type* pointers_to(Context& context, const Type* type, const Declarator& declarator) {
  if (depth_of(type->element) + declarator.pointers.size() + declarator.extents.size() > limits::nesting) {
    context.fail(declarator.name.span, "this type is nested deeper than the limit of {} levels",
                 limits::nesting);
  }
  for (const Declarator::Pointer& pointer : declarator.pointers) {
    type = context.types.pointer_to(type);
    if (pointer.is_atomic) type = context.types.atomic(type);
    type = context.types.qualified(type, pointer.qualifiers);
  }
  if (declarator.is_reference && !type->is(Kind::Reference)) {
    type = context.types.add(
        {.kind = Kind::Reference, .element = type, .binds_values = declarator.binds_values});
  }
  return type;
}

/// Applies the extents from `first` on.
const Type* arrays_of(Context& context, const Type* type, const Declarator& declarator, std::size_t first) {
  for (std::size_t i = declarator.extents.size(); i-- > first;) {
    const std::optional<Node>& extent = declarator.extents[i];
    const Node* list = i == 0 ? declarator.initial() : nullptr;
    if (!extent && (list == nullptr || !list->is_list())) {
      context.fail(declarator.name.span, "give the array '{}' a size", declarator.name.last);
    }
    const auto lacks_braces = [&](const Node& item) {
      return !item.is_list() && !same_type(*type, *type_of(context, item));
    };
    if (!extent && type->is_aggregate() && (type->record == nullptr || !type->record->has_constructor) &&
        std::ranges::any_of(list->operands, lacks_braces)) {
      context.fail(list->span, "give the array '{}' a size, or each element its own braces",
                   declarator.name.last);
    }
    type = extent ? array_of(context, type, constant(context, *extent), extent->span)
                  : array_of(context, type, std::ssize(list->operands), list->span);
  }
  return type;
}

}  // namespace

bool is_open(const Type& type) {
  return type.is(Kind::Auto) || (type.element != nullptr ? is_open(*type.element) : type.is_atomic());
}

std::size_t alignment_of(Context& context, std::span<const Node> arguments) {
  constexpr std::size_t largest = 1 << 16;
  std::size_t alignment = 1;
  for (const Node& argument : arguments) {
    const Type* type = named_type(context, argument);
    const std::size_t asked =
        type != nullptr ? traits_of(*type).alignment : static_cast<std::size_t>(constant(context, argument));
    if (std::popcount(asked) > 1 || asked > largest)
      context.fail(argument.span, "an alignment must be a power of two, and at most {}", largest);
    alignment = std::max(alignment, asked);
  }
  return alignment;
}

const Type* aligned(Context& context, const Type* type, const Specifiers& specifiers,
                    const Declarator& declarator) {
  if (specifiers.alignments.empty() && declarator.alignments.empty()) return type;
  const std::size_t asked =
      std::max(alignment_of(context, specifiers.alignments), alignment_of(context, declarator.alignments));
  if (specifiers.is_typedef && asked < traits_of(*type).alignment)
    context.fail(declarator.name.span, "lowering the alignment of a type is not supported");
  Type copy = *type;
  copy.alignment = std::max(copy.alignment, asked);
  return context.types.add(copy);
}

void check_bytes(const Context& context, std::size_t bytes, Span span) {
  constexpr std::size_t largest = 1 << 30;
  if (bytes > largest) context.fail(span, "this is larger than the limit of {} bytes", largest);
}

const Type* resolve_type(Context& context, const Specifiers& specifiers) {
  const Type* type = declared_as(context, base_type(context, specifiers));
  if (specifiers.is_atomic) type = atomic_of(context, type, Scope::System, specifiers.span);
  return declared_by(context, context.types.qualified(type, specifiers.qualifiers), specifiers);
}

const Type* named_type(Context& context, const Node& node) {
  if (node.kind == Node::Kind::Type) {
    return apply_declarator(context, resolve_type(context, node.type->specifiers), node.type->declarator);
  }
  if (node.kind != Node::Kind::Name) return nullptr;
  if (find_value(context, node.name) != nullptr) return nullptr;
  const Type* type = find_type(context, node.name);
  return type != nullptr ? type : builtin_type(context, library_name(context, node.name), {}, node.span);
}

const Type* resolve_type(Context& context, const Node& node) {
  const Type* type = node.kind == Node::Kind::Name ? find_type(context, node.name) : nullptr;
  if (type == nullptr) type = named_type(context, node);
  if (type != nullptr) return type;
  if (node.kind != Node::Kind::Name) context.fail(node.span, "expected a type");
  fail_unknown(context, "type", node.name);
}

const Type* resolve_parameter(Context& context, const TypeSyntax& parameter) {
  const Declarator& declarator = parameter.declarator;
  const Type* base = resolve_type(context, parameter.specifiers);
  // GLSL passes arrays by value.
  if (context.is(Language::Glsl)) return apply_declarator(context, base, declarator);
  const Type* type = arrays_of(context, pointers_to(context, base, declarator), declarator, 1);
  if (!declarator.extents.empty()) return context.types.pointer_to(type);
  if (!type->is(Kind::Array) || type->name == "array") return type;
  return context.types.pointer_to(context.types.qualified(type->element, type->qualifiers));
}

const Type* apply_declarator(Context& context, const Type* base, const Declarator& declarator) {
  const Type* type = arrays_of(context, pointers_to(context, base, declarator), declarator, 0);
  // Where a variable lives is said before its type, but is true of the whole variable.
  return context.types.qualified(type, {.per_workgroup = base->qualifiers.per_workgroup});
}

const Type* array_of(Context& context, const Type* element, Value count, Span span) {
  check_complete(context, *element, span);
  if (count < 1) context.fail(span, "an array needs at least one element");
  const auto size = static_cast<std::size_t>(count);
  if (size > limits::array_cells ||
      size * std::max<std::size_t>(1, traits_of(*element).cells) > limits::array_cells) {
    context.fail(span, "this array is larger than the limit of {} scalars: shrink it", limits::array_cells);
  }
  check_bytes(context, size * traits_of(*element).bytes, span);
  if (element->is(Kind::Guard) || element->is(Kind::Reference)) {
    context.fail(span, "arrays of '{}' are not supported", spell(*element));
  }
  return context.types.add({.kind = Kind::Array, .element = element, .count = size});
}

const Type* atomic_of(Context& context, const Type* element, Scope scope, Span span) {
  if (!element->is_scalar()) {
    context.fail(span,
                 "an atomic must hold an integer or a pointer, not '{}': pack the fields into an integer",
                 spell(*element));
  }
  return context.types.atomic(element, scope);
}

const Type* deduce_from(Context& context, const Type* type, const Type* given) {
  if (!is_open(*type)) return type;
  Type filled = *type;
  if (type->is(Kind::Reference) || type->is(Kind::Pointer)) {
    const Type* target = type->is(Kind::Pointer)
                             ? deduce_from(context, context.types.add({Kind::Auto}), given)->element
                             : given;
    if (target == nullptr) return type;
    filled.element = type->element->is(Kind::Auto)
                         ? context.types.qualified(target, type->element->qualifiers)
                         : deduce_from(context, type->element, target);
  } else if (type->is_atomic()) {
    if (given->is_atomic()) return given;
    filled.element = context.types.unqualified(given);
    if (type->is(Kind::Atomic)) filled.integer = given->integer;
  } else if (given->is(Kind::Array) && given->name != "array" && !context.is(Language::Glsl)) {
    return context.types.pointer_to(context.types.qualified(given->element, given->qualifiers));
  } else {
    filled = given->is(Kind::Atomic) ? *given->element : *given;
    filled.qualifiers = type->qualifiers;
    filled.alignment = type->alignment;
  }
  return context.types.add(filled);
}

const Type* deduce(Context& context, const Type* type, const Node* initializer) {
  if (!is_open(*type) || initializer == nullptr) return type;
  if (initializer->is_list() && initializer->operands.size() == 1) initializer = initializer->operands.data();
  if (initializer->kind == Node::Kind::Call) {
    if (const Type* built = named_type(context, initializer->operands[0])) {
      built = deduce(context, built, &initializer->operands[1]);
      return type->is(Kind::Auto) ? context.types.qualified(built, type->qualifiers)
                                  : deduce_from(context, type, built);
    }
  }
  const Operand given = describe(context, *initializer, type->is(Kind::Reference));
  return deduce_from(context, type, given.type);
}

void check_complete(const Context& context, const Type& type, Span span) {
  if (is_open(type)) context.fail(span, "cannot work out this type: write it out");
  if (type.is(Kind::Void) || (type.is(Kind::Record) && !type.record->is_complete)) {
    context.fail(span, "a variable cannot have the incomplete type '{}'", spell(type));
  }
  if (type.is_atomic() && !type.element->is_scalar())
    context.fail(span, "an atomic must hold an integer or a pointer");
}

}  // namespace fenceline::parse::clike
