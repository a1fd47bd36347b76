#pragma once

#include "program/program.hpp"

/// Compares two forms of one candidate: `written` is parsed from its text, and `edited` comes from
/// `edit_code`.
namespace fenceline::fixes {

/// Gives `written` the source positions of `edited`, which are in the text as typed. Does nothing, and gives
/// false, if their instructions do not pair up.
bool take_origins(Program& written, const Program& edited);

/// Whether they are equal in all that a check looks at, positions included, so that they have the same
/// verdicts. They can differ and still mean the same: `x++` and `x.fetch_add(1)` use other registers.
bool is_same_program(const Program& written, const Program& edited);

}  // namespace fenceline::fixes
