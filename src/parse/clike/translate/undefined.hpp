#pragma once

// The arithmetic that a language leaves undefined. In C, C++ and CUDA it is a failed assertion. In GLSL it
// gives any value, and signed overflow wraps.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// `left OP right`, where both have this type.
Expr checked_operation(Context& context, Op op, IntType type, Expr left, Expr right, Span span);
/// `count` is a `long`.
Expr checked_shift(Context& context, Op op, IntType type, Expr value, const Expr& count, Span span);

}  // namespace fenceline::parse::clike
