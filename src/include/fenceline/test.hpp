#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fenceline {

struct Program;

/// The input languages. `Rust`, `Llvm` and `Spirv` have only real programs. `Vulkan`, `Khronos` and those
/// from `X86` on have only litmus tests. `Linux` is C with the kernel's macros.
enum class Language {
  C,
  Cpp,
  Cuda,
  Glsl,
  Ptx,
  Vulkan,
  Khronos,
  Rust,
  Llvm,
  Spirv,
  X86,
  AArch64,
  Riscv,
  Power,
  Linux
};

struct ParseOptions {
  /// The name that errors and reports give the text. One that ends in `.test` means Khronos's format.
  std::string file = "<text>";
  /// Values that replace or add to the test's `#define`s.
  std::map<std::string, std::string> defines;

  // The rest is for a real program, whose compiler also gets `defines`.

  std::vector<std::filesystem::path> include_folders;
  /// More source or bitcode files of the same program.
  std::vector<std::filesystem::path> with;
  std::vector<std::string> compiler_flags;
  /// A folder with a `compile_commands.json`, which has the flags of each file.
  std::filesystem::path build_folder;

  // The rest is the launch of a kernel or a shader that has no host code.

  /// The workgroups, and the threads of each, along one to three axes. A shader has its own workgroup size.
  std::vector<unsigned> groups;
  std::vector<unsigned> threads;
  /// Which kernel, if there are several.
  std::string entry;
  /// By name: the numbers for a parameter, a push constant, a specialization constant or a buffer member.
  std::map<std::string, std::vector<std::string>> values;
};

/// A parsed litmus test, or a compiled program. An immutable value that is cheap to copy and that threads may
/// share.
class Test {
 public:
  /// Both throw `Error`, with a position. `load` ignores `options.file`. It compiles a file that is named
  /// as a program is: `.c`, `.cc`, `.cpp`, `.cxx`, `.rs`, `.ll`, `.bc`, `.cu`, `.ptx`, `.comp`, `.spv` or
  /// `.spvasm`.
  static Test parse(std::string_view text, const ParseOptions& options = {});
  static Test load(const std::filesystem::path& path, const ParseOptions& options = {});

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::string& file() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] Language language() const;
  /// Whether it is a real program, and no litmus test.
  [[nodiscard]] bool is_program() const;
  /// The built-in model of the test's own language, such as `cpp20`, `ptx` or `arm`.
  [[nodiscard]] std::string default_model() const;

  /// For the library's own use: `Program` is not a public type.
  explicit Test(std::shared_ptr<const Program> program) : program_(std::move(program)) {}
  [[nodiscard]] const Program& program() const { return *program_; }

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace fenceline
