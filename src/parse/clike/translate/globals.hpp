#pragma once

// Variables that outlive every call: those of a namespace or class, and `static`, `thread_local` and
// `__shared__` locals.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// A shared variable, which is not yet initialised.
Global& declare_global(Context& context, const Name& name, const Type* type, const Node* initializer);
/// Defines a variable of whichever of those kinds the specifiers ask for. In a function, this also emits the
/// code that initialises it on the first visit.
void define_global(Context& context, const Specifiers& specifiers, const Declarator& declarator,
                   const Type* type);
void start_as_anything(Context& context, const Global& global);

/// Gives each global its first value. That waits until all is declared, since a constructor may be defined
/// after its object.
void initialize_globals(Context& context);

/// Ends the lives of the `thread_local` variables that the thread has used. To be called at its end.
void end_thread_locals(Context& context);

/// Whether the expression names something that can differ from one call of its function to the next.
bool depends_on_the_call(Context& context, const Node& node);

}  // namespace fenceline::parse::clike
