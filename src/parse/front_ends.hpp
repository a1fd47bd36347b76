#pragma once

#include "program/program.hpp"

namespace fenceline::parse {

// Each fills in a program whose source, options, language and name are set. `offset` is where the header,
// with its quoted strings and `Key=value` lines, ends. For `for_editing`, `editable` has the sites that an
// ordinary parse of the text has found. Otherwise it is null.

/// C, C++, CUDA and GLSL.
void parse_c_like(Program& program, std::uint32_t offset, const Sites* editable);
/// PTX and Vulkan.
void parse_columns(Program& program, std::uint32_t offset, const Sites* editable);
/// The assembly of a CPU.
void parse_assembly(Program& program, std::uint32_t offset, const Sites* editable);
/// Khronos's `.test` files, which have no header.
void parse_khronos(Program& program);

}  // namespace fenceline::parse
