#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace fenceline {

struct Program;

/// The input languages.
enum class Language { C, Cpp, Cuda, Glsl, Ptx, Vulkan, Khronos };

struct ParseOptions {
  /// The name that errors and reports give the text. One that ends in `.test` means Khronos's format.
  std::string file = "<text>";
  /// Values that replace or add to the test's `#define`s.
  std::map<std::string, std::string> defines;
};

/// A parsed litmus test. An immutable value that is cheap to copy and that threads may share.
class Test {
 public:
  /// Both throw `Error`, with a position. `load` ignores `options.file`.
  static Test parse(std::string_view text, const ParseOptions& options = {});
  static Test load(const std::filesystem::path& path, const ParseOptions& options = {});

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::string& file() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] Language language() const;
  /// The built-in model of the test's own language: `cpp20`, `ptx` or `vulkan`.
  [[nodiscard]] std::string default_model() const;

  /// For the library's own use: `Program` is not a public type.
  explicit Test(std::shared_ptr<const Program> program) : program_(std::move(program)) {}
  [[nodiscard]] const Program& program() const { return *program_; }

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace fenceline
