#pragma once

// What a GLSL shader shares with its host: blocks and their bindings, specialization constants, and the size
// of a workgroup.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Fails at a `layout` qualifier that is not understood.
void check_layout(const Context& context, const Specifiers& specifiers);
bool is_specialization_constant(const Specifiers& specifiers);

void declare_block(Context& context, const Declaration& block);
void declare_local_size(Context& context, const Declaration& layout);
/// Makes the blocks of each binding one object, once all are declared.
void join_blocks(Context& context);

}  // namespace fenceline::parse::clike
