#pragma once

#include <CLI/App.hpp>

#include <string>

namespace fenceline::command {

/// The text of `--help`. Its layout is our own, since CLI11's changes from release to release, and the bash
/// completion reads it: a command or an option starts a line after two blanks, and its choices have `|`
/// between them.
std::string help_text(const CLI::App& app);

}  // namespace fenceline::command
