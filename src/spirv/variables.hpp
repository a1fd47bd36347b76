#pragma once

#include "spirv/clspv.hpp"

namespace fenceline::spirv {

/// Translates an `OpVariable` of a function.
void declare_local(Translation& in);

/// Gives these variables of the module their memory and their first values. The launch must be known.
void declare_globals(Translation& in, const std::vector<const Instruction*>& variables, Settings& settings,
                     const Reflection& reflection);

// The rest is what `variables.cpp` and `buffers.cpp` share.

/// Variables that are one buffer, one image, or one array of those.
using Aliases = std::vector<const Instruction*>;
void declare_buffer(Translation& in, const Aliases& aliases, Settings& settings,
                    const Reflection& reflection);

/// What a variable holds. It becomes `Translation::now`.
const Type& type_of_variable(Translation& in, const Instruction& variable);
/// That of its block or its binding, if it has none of its own.
std::string name_of_variable(const Translation& in, Id id, const Type& type);
/// Writes the initializer of `Translation::now`. Says whether it has one.
bool write_initializer(Translation& in, const Type& type, Contents& contents);
void define_variable(Translation& in, Register address, const Type& type, Space space, Root root);

}  // namespace fenceline::spirv
