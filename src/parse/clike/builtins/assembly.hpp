#pragma once

// What inline assembly for a CPU and inline PTX share.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

void inline_ptx(Context& context, const Statement& statement, const std::vector<std::string>& instructions);

[[noreturn]] void refuse_instruction(const Context& context, const Statement& statement,
                                     std::string_view instruction);
void write_output(Context& context, const Operand& place, const Operand& value);

}  // namespace fenceline::parse::clike
