#pragma once

#include "compile/build.hpp"

namespace fenceline::compile {

/// The one that `FENCELINE_NVCC` names, or else that on the `PATH` or in the toolkit's usual places. Throws
/// an `Error` that says what to install.
fs::path find_nvcc();

/// One run of nvcc. It is asked for the last thing that is needed, and to keep what it makes on the way: the
/// host code of a file needs the stubs that come from compiling its kernels.
class Nvcc {
 public:
  enum class Goal {
    Ptx,
    /// Also the kernels as C, which has the names of their parameters.
    Kernels,
    HostCode,
  };

  /// The files are compiled as one. Clang preprocesses them, so it is `build` that has the replacements.
  Nvcc(const fs::path& program, const std::vector<fs::path>& files, const ParseOptions& options,
       const Build& build, Goal goal);

  struct Output {
    std::string ptx;
    /// The source as the device sees it, with line markers.
    std::string preprocessed;
    std::string kernels;
    std::string host_code;
  };
  /// Throws an `Error` that has nvcc's own words.
  Output finish();

  /// What Clang needs for the host code.
  [[nodiscard]] const Words& host_flags() const { return host_flags_; }

 private:
  [[nodiscard]] std::string kept(std::string_view ending) const;

  Scratch scratch_;
  fs::path folder_;
  Goal goal_;
  Words host_flags_;
  std::optional<Compilation> compilation_;
};

}  // namespace fenceline::compile
