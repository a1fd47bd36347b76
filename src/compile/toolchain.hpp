#pragma once

#include "compile/system.hpp"

namespace fenceline::compile {

struct Compiler {
  fs::path program;
  /// A libLLVM that can read its bitcode.
  fs::path library;
};

/// The one that `FENCELINE_CLANG` or `FENCELINE_RUSTC` names, or else the one on the `PATH`.
/// `FENCELINE_LIBLLVM` names the library. Both throw an `Error` that says what to install.
Compiler find_clang(Scratch& scratch);
Compiler find_rustc(Scratch& scratch);

/// The major version, as its name tells; or 0.
int version_of(const fs::path& library);

}  // namespace fenceline::compile
