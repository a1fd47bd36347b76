#pragma once

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Emits the statements of the current frame's function or thread.
void translate_code(Context& context, const Code& code);

}  // namespace fenceline::parse::clike
