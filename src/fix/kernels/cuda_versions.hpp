#pragma once

#include <map>

#include "fix/kernels/kernel_points.hpp"

namespace fenceline::fixes {

/// Makes versions of a CUDA program with few runs of nvcc, which takes seconds. It compiles the files with a
/// mark at each place for a fence or a barrier. The compiler moves no access across a mark, which becomes a
/// comment in the PTX, and there it is replaced. Operations get their new modes in the loaded code. Only the
/// scope of a type needs another run.
class CudaVersions {
 public:
  explicit CudaVersions(const Program& program) : program_(program) {}

  /// `marked` has all the points that any version may insert something at. Throws `Error`.
  Program make(const std::vector<const KernelPoint*>& marked, const KernelChanges& changes);

 private:
  const Program& program_;
  std::map<compile::Replacements, compile::CompiledKernels> compiled_;
};

}  // namespace fenceline::fixes
