#pragma once

#include "machine/code.hpp"

namespace fenceline::machine {

/// The result of an operator from `FloatAdd` to `FloatToFloat`.
Value compute_with_floats(const Instruction& instruction, Value left, Value right);

}  // namespace fenceline::machine
