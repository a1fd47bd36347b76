#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vocabulary/labels.hpp"
#include "vocabulary/value.hpp"

/// How PTX and Vulkan tests are written.
namespace fenceline::columns {

/// ".s32", or nothing for the default type.
std::string type_suffix(IntType type);

std::string spell_fence(const EventLabel& label, Vocabulary vocabulary);
/// The mnemonic of a load, a store or an update, without its leading fence. `function` is that of an update,
/// such as "add".
std::string spell_access(const InstructionLabels& labels, Vocabulary vocabulary, std::string_view function);
std::string spell_control_barrier(const EventLabel& label);

/// Rows of cells in line. Each column starts with its heading.
std::string lay_out(const std::vector<std::vector<std::string>>& columns);

}  // namespace fenceline::columns
