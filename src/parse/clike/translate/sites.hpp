#pragma once

// Notes the places that `fix` may edit, each once however often it is inlined.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

void note_operation(Context& context, OperationSite site);
void note_statement(Context& context, Span span, bool in_block);
void note_declaration(Context& context, const Specifiers& specifiers, const Name& name, const Type& type);
/// The scope argument of an `atomic_ref`, which may stand in an expression.
void note_scope(Context& context, Span type, Span argument, Scope scope);

}  // namespace fenceline::parse::clike
