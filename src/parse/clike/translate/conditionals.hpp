#pragma once

// The operators that evaluate only some of their operands.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// `&&` and `||`.
Operand logical(Context& context, const Node& node);
/// `?:`.
Operand conditional(Context& context, const Node& node);
/// One of two places of one type, whose code is already emitted.
Operand choose_place(Context& context, Expr condition, const Operand& chosen, const Operand& other);

}  // namespace fenceline::parse::clike
