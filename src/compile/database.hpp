#pragma once

#include "compile/system.hpp"

namespace fenceline::compile {

/// The flags of a file in the `compile_commands.json` of a build folder, as far as they bear on what the
/// source means. Their paths are absolute. A file that has no entry takes those of the nearest that has, as
/// it does in clang-tidy. Throws `Error`.
Words flags_from_database(const fs::path& build_folder, const fs::path& file);

/// The words of a command, as a POSIX shell splits them. Nothing is expanded.
Words split_command(std::string_view command);

}  // namespace fenceline::compile
