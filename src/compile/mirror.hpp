#pragma once

#include "compile/system.hpp"

namespace fenceline::compile {

/// Makes a compiler that has no overlays, such as rustc or glslang, read other texts than some files have.
/// It is a tree of links that looks like the whole file system, but for those files.
class Mirror {
 public:
  /// The scratch folder must outlive it.
  explicit Mirror(Scratch& scratch) : scratch_(scratch) {}

  void replace(const fs::path& file, std::string_view text);

  /// What stands for `/`. It is empty until a file is replaced.
  [[nodiscard]] const std::string& root() const { return root_; }
  /// The argument that names a file or a folder to the compiler.
  [[nodiscard]] std::string argument_for(const fs::path& path) const;

 private:
  Scratch& scratch_;
  std::string root_;
};

}  // namespace fenceline::compile
