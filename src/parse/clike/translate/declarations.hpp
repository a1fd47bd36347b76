#pragma once

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Adds to the current scope. In a thread or function it also emits the code that initialises locals.
void declare(Context& context, const Declaration& declaration);

/// A local with no value yet, which lives until the end of its block. If it is the thread's own, the final
/// condition can name it.
Operand declare_local(Context& context, const void* key, const Name& name, const Type* type);
void declare_reference(Context& context, const Name& name, const Operand& place);
/// herd7 lets `r0 = ...` declare a register.
void declare_if_implicit(Context& context, const Node& target, const Node& source);

}  // namespace fenceline::parse::clike
