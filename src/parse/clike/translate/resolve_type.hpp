#pragma once

// From the syntax of a type to the type.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Defines the class or enum, if the specifiers hold its definition.
const Type* resolve_type(Context& context, const Specifiers& specifiers);
/// The type that is written in a cast, or as a template's argument.
const Type* resolve_type(Context& context, const Node& node);
const Type* resolve_parameter(Context& context, const TypeSyntax& parameter);
/// The type that `node` is or names, or null if it is an expression.
const Type* named_type(Context& context, const Node& node);

const Type* apply_declarator(Context& context, const Type* base, const Declarator& declarator);
const Type* array_of(Context& context, const Type* element, Value count, Span span);
const Type* atomic_of(Context& context, const Type* element, Scope scope, Span span);

/// The largest of these `alignas` arguments.
std::size_t alignment_of(Context& context, std::span<const Node> arguments);
/// `type` with the alignment that the declaration asks for.
const Type* aligned(Context& context, const Type* type, const Specifiers& specifiers,
                    const Declarator& declarator);
void check_bytes(const Context& context, std::size_t bytes, Span span);

/// Whether the type has a part, such as `auto`, that `deduce` must fill in.
bool is_open(const Type& type);
/// Fills in `auto`, and the arguments that a library template leaves to its initialiser.
const Type* deduce(Context& context, const Type* type, const Node* initializer);
const Type* deduce_from(Context& context, const Type* type, const Type* given);
/// Fails if no variable can have this type.
void check_complete(const Context& context, const Type& type, Span span);

}  // namespace fenceline::parse::clike
