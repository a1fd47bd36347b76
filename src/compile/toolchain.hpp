#pragma once

#include "compile/system.hpp"

namespace fenceline::compile {

struct Compiler {
  fs::path program;
  /// A libLLVM that can read its bitcode.
  fs::path library;
};

/// The program that a variable of the environment names, or else the first of `names` that can be run. Each
/// is a path, or is looked for on the `PATH`. If there is none, the `Error` says to install `package`.
fs::path find_tool(const char* variable, const Words& names, std::string_view package);

/// The one that `FENCELINE_CLANG` or `FENCELINE_RUSTC` names, or else the one on the `PATH`.
/// `FENCELINE_LIBLLVM` names the library. Both throw an `Error` that says what to install.
Compiler find_clang(Scratch& scratch);
Compiler find_rustc(Scratch& scratch);

/// The major version, as its name tells; or 0.
int version_of(const fs::path& library);

}  // namespace fenceline::compile
