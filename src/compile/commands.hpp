#pragma once

#include "compile/compile.hpp"
#include "compile/toolchain.hpp"

/// How the compilers are run. The verdict is about the source, so neither may optimise it.
namespace fenceline::compile {

/// A compiler that is making bitcode of one file.
class Compilation {
 public:
  Compilation(const fs::path& compiler, const Words& arguments, std::string file, fs::path output,
              Scratch& scratch)
      : job_(compiler, arguments, scratch),
        compiler_(compiler),
        file_(std::move(file)),
        output_(std::move(output)) {}

  /// For a file that stands in for the user's.
  void blame(const fs::path& file) { file_ = file.string(); }
  /// Waits for the bitcode. Throws an `Error` that has the compiler's own words.
  std::string finish();

 private:
  Job job_;
  fs::path compiler_;
  std::string file_;
  fs::path output_;
};

/// The user's flags for a C or C++ file, with the build's first.
Words clang_flags(const fs::path& file, const ParseOptions& options);

/// The folders that those flags call the system's.
Words system_folders_in(const Words& flags);

/// The flags that make Clang read the replacements.
Words overlay_flags(const Replacements& replacements, Scratch& scratch);

/// `runtime` is the folder to which the runtime's sources have been written.
Compilation start_clang(const Compiler& clang, const fs::path& file, const Words& flags,
                        const fs::path& runtime, Scratch& scratch);

/// The result has the standard library in it. A file that `is_main` has the function `main`.
Compilation start_rustc(const Compiler& rustc, const fs::path& file, bool is_main,
                        const ParseOptions& options, const Replacements& replacements, Scratch& scratch);

}  // namespace fenceline::compile
