#pragma once

// Notes the places that `fix` may edit, each once however often it is inlined.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

void note_operation(Context& context, OperationSite site);
void note_statement(Context& context, Span span, bool in_block);
void note_declaration(Context& context, const Specifiers& specifiers, const Name& name, const Type& type);
/// The scope argument of an `atomic_ref`, which may stand in an expression.
void note_scope(Context& context, Span type, Span argument, Scope scope);

// The rest does nothing in an ordinary parse. See `parse::for_editing`.

void prepare_for_editing(Context& context, const Sites& known);
/// Emits a placeholder, if the statement is a site and a fence can be typed on that side of it.
void hold_place(Context& context, const Statement& statement, bool in_block, Side side);
/// The `Type::declared` of an atomic with this scope argument.
std::optional<std::uint32_t> declared_by_scope(Context& context, Span argument, Scope scope);
/// The same type, which remembers the GLSL qualifiers in `specifiers`.
const Type* declared_by(Context& context, const Type* type, const Specifiers& specifiers);
/// The same type, which also remembers the GLSL qualifiers of the whole that it is a part of.
const Type* declared_within(Context& context, const Type* part, const Type& whole);
/// A reference or pointer to `wanted` leads to a `given`, so their scopes must stay equal.
void note_same_scope(Context& context, const Type& wanted, const Type& given);

}  // namespace fenceline::parse::clike
