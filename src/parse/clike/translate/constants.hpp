#pragma once

// What is computed before any thread starts. It is translated like any other code, and then interpreted, so
// `constexpr` functions and constructors need nothing of their own.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// The value of a constant expression, converted to `type` if that is given.
Operand constant_operand(Context& context, const Node& node, const Type* type = nullptr);
Value constant(Context& context, const Node& node);

/// The type of an expression, which is not evaluated.
const Type* type_of(Context& context, const Node& node);
/// An operand with the type of the expression, whether it is a place, and its category. The expression is not
/// evaluated. See `evaluate_place` for `as_place`.
Operand describe(Context& context, const Node& node, bool as_place = false);

/// Runs the variable's initialiser on the initial state of memory.
void initialize_global(Context& context, const Global& global);
/// As `initialize_global`, if the initialiser needs nothing but constants. Otherwise changes nothing, and
/// returns false.
bool initialize_with_constants(Context& context, const Global& global);

}  // namespace fenceline::parse::clike
