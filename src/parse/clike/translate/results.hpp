#pragma once

// What the current frame's function returns.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// `return node;`. The result of a function's only `return` needs no variable, so it stays a constant if it
/// is one.
void give_result(Context& context, const Node& node, bool is_only);
/// `return;`, or the end of the body.
void give_no_result(Context& context, Span span);

}  // namespace fenceline::parse::clike
