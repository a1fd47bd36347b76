#pragma once

#include <functional>

#include "program/program.hpp"

/// SPIR-V's assembly text to a `machine::GpuProgram`.
namespace fenceline::spirv {

struct Assembly {
  std::shared_ptr<const Source> source;
  /// The user has typed it, so errors can point into it, and its comments may describe a test.
  bool is_typed = false;
  /// The user's name for a file that its debug information names.
  std::function<std::string(const std::string&)> rename = [](const std::string& file) { return file; };
};

/// Gives the program its code and its launch, from `program.options`; and for a test, its condition and its
/// assumptions. The module need not be valid. Throws `Error`.
void read(const Assembly& assembly, Program& program);

}  // namespace fenceline::spirv
