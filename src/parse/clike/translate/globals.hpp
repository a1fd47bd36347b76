#pragma once

// Variables that outlive every call: those of a namespace or class, and `static`, `thread_local` and
// `__shared__` locals.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// A shared variable, which is not yet initialised.
Global& declare_global(Context& context, const Name& name, const Type* type, const Node* initializer);
/// Whatever kind of variable the specifiers make it. In a function this also emits the code of a first visit.
void define_global(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                   const Type* type);
void start_as_anything(Context& context, const Global& global);

/// Gives each its first value, once all are declared: a constructor may be defined after its object.
void initialize_globals(Context& context);

/// At the end of a thread, for those that it has used.
void end_thread_locals(Context& context);

/// Whether the expression names something that can differ from one call of its function to the next.
bool depends_on_the_call(Context& context, const Node& node);

}  // namespace fenceline::parse::clike
