#pragma once

#include <string>

namespace fenceline::compile {

/// A program for `native/digest.h` whose behaviour is defined, with `-fwrapv`. It has what the assembler's
/// passes could get wrong: copies, unions, pointers to locals, small functions, and jumps into loops.
std::string random_c_program(unsigned long seed);

}  // namespace fenceline::compile
