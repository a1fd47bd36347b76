#pragma once

// C's operators, on integers, pointers, atomics and classes that define them.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

Operand unary(Context& context, const Node& node);
/// All but `&&`, `||` and the comma.
Operand binary(Context& context, const Node& node);
Operand assignment(Context& context, const Node& node);
/// The element just past the end has an address, though it cannot be accessed.
Operand subscript(Context& context, const Node& node, bool for_address);

/// `left SYMBOL right`, for two values. It wraps, and a shift count is taken modulo the width.
Operand arithmetic(Context& context, std::string_view symbol, Operand left, Operand right, Span span);
/// `left SYMBOL right` as the test's language defines it, with checks for all that is undefined there.
Operand checked_arithmetic(Context& context, std::string_view symbol, Operand left, Operand right, Span span);
/// The type in which the test's language does arithmetic on the two.
IntType arithmetic_type(const Context& context, IntType left, IntType right);
/// Whether evaluating `node` may change a variable.
bool has_effects(const Node& node);
/// The opposite of a value that is 0 or 1.
Expr negate(Expr truth);

}  // namespace fenceline::parse::clike
