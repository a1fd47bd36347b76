#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "program/program.hpp"

/// From the name of a source file to a loaded program, by way of the system's compilers.
namespace fenceline::compile {

/// Texts that stand in for files, which are left as they are.
using Replacements = std::map<std::filesystem::path, std::string>;

/// Of a real program, by its extension.
std::optional<Language> language_of(const std::filesystem::path& file);

/// The replacement of a file, or else all its bytes. Throws `Error`.
std::string content_of(const std::filesystem::path& file, const Replacements& replacements);

/// Throws an `Error` that gives the reason, if the options say anything of a launch.
void refuse_launch(const std::filesystem::path& file, const ParseOptions& options, std::string_view why);

/// Compiles the file and those of `options.with`, and links them with the runtime. Throws `Error`. Threads
/// may call it at the same time.
Program load_program(const std::filesystem::path& file, const ParseOptions& options,
                     const Replacements& replacements = {});

/// The kernels of a CUDA program, between nvcc and the reader of PTX.
struct CompiledKernels {
  std::string ptx;
  /// The program that has this PTX, or a changed copy of it. Throws `Error`.
  std::function<Program(const std::string& ptx)> load;
};
/// Compiles a program from a `.cu` file again, with replacements that keep its lines, and what its host code
/// does. Throws `Error`.
CompiledKernels compile_kernels(const Program& program, const Replacements& replacements);

}  // namespace fenceline::compile
