#pragma once

// How a test for the Linux kernel is told from other C, and herd7's untyped values, which many of them need.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Whether a C test uses one of the kernel's macros or types that it does not define, and none of C11's
/// atomics. `tokens` are at their end, or at the condition.
bool is_for_the_kernel(Tokens& tokens, const std::vector<Declaration>& test);

/// The type that a variable gets if it is declared with this one. See `Context::is_untyped`.
const Type* declared_as(const Context& context, const Type* type);
/// Fails unless the value is a pointer, or is an integer in an untyped test.
Operand as_pointer(Context& context, Operand value);

}  // namespace fenceline::parse::clike
