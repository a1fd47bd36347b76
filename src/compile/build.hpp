#pragma once

#include "compile/runtime.hpp"

namespace fenceline::compile {

/// Where host code says that the stubs are which nvcc has added to it.
inline constexpr std::string_view stub_folder = "/fenceline/nvcc/";

/// Compiles all the files of one program at the same time.
class Build {
 public:
  Build(const ParseOptions& options, const Replacements& replacements);

  [[nodiscard]] const Compiler& clang() const { return clang_; }
  /// Clang's flags that make it read the replacements.
  [[nodiscard]] const Words& overlay() const { return overlay_; }

  /// The first is the file that is checked.
  void add(const fs::path& file);

  /// From here on, files can include CUDA's headers, and the user's flags are taken to be nvcc's.
  void use_toolkit(const fs::path& headers);
  /// What nvcc has left of a file for the host's compiler.
  void add_host_code(const fs::path& file, std::string_view text, const Words& flags);
  /// LLVM IR that is a part of the runtime.
  void add_module(const std::string& name, std::string text);

  machine::Image finish();

 private:
  /// The user's flags are for the compiler of the first file that has one.
  ParseOptions options_for(const fs::path& file);
  /// Clang leaves it to LLVM's passes to cut a coroutine into functions. At -O0, no pass that optimises runs
  /// with them.
  void split_coroutines(ir::Unit& unit);
  void verify_given(const fs::path& library) const;
  /// One that reads all units. IR that Clang's cannot read may have come from rustc.
  fs::path choose_library();

  const ParseOptions& options_;
  const Replacements& replacements_;
  Scratch scratch_;
  Compiler clang_;
  std::optional<Compiler> rustc_;
  Runtime runtime_;
  Words overlay_;
  Words toolkit_flags_;
  bool flags_are_for_rust_ = false;
  ir::Request request_;
  /// Each with the index of its unit.
  std::vector<std::pair<std::size_t, Compilation>> running_;
};

}  // namespace fenceline::compile
