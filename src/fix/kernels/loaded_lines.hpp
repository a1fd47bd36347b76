#pragma once

#include <map>
#include <string>
#include <vector>

#include "machine/gpu_program.hpp"

namespace fenceline::fixes {

/// What the loaded kernels do at one line of the user's code. GLSL's debug information has no columns.
struct LoadedLine {
  /// An atomic operation, a fence or a barrier that is typed here, or is inlined from a library.
  struct Operation {
    /// Of an update, its first instruction.
    std::size_t at = 0;
    OperationShape shape;
  };
  std::vector<Operation> operations;
  /// It has an operation through which a fence can order other threads: an atomic, or in Vulkan a barrier.
  bool communicates = false;
  /// It calls a function of the user's that does, or that has not been inlined.
  bool calls_to_communicate = false;
  /// It may access memory, itself or through a call.
  bool accesses = false;
};

struct LoadedLines {
  explicit LoadedLines(const machine::GpuProgram& gpu);

  /// By their names, and then by line.
  std::map<std::string, std::map<int, LoadedLine>> files;
  /// A bit for each of Vulkan's storage classes that the code accesses.
  std::uint8_t storage_classes = 0;
};

}  // namespace fenceline::fixes
