#pragma once

#include "compile/compile.hpp"
#include "machine/gpu_program.hpp"

/// Each of these is given a program that has its source, its options, its name and its language. It adds the
/// traits and the code, and what else the file says. They throw `Error`.
namespace fenceline::compile {

/// A `.cu` or `.ptx` file.
void load_cuda(Program& program, const Replacements& replacements);
/// A `.comp`, `.spv` or `.spvasm` file.
void load_shader(Program& program, const Replacements& replacements);

}  // namespace fenceline::compile
