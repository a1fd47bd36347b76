#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "machine/gpu_program.hpp"
#include "support/source.hpp"

/// Reads PTX, as nvcc writes it and as people do. See docs/ptx.md.
namespace fenceline::ptx {

struct Request {
  /// The caller is then to set `GpuProgram::host`, and the launch options are ignored.
  bool has_host = false;
  /// The verdict is about the source that nvcc has made this from, so the loads that nvcc has added do not
  /// count.
  bool stands_for_source = false;
  /// The files in them are `Frame::Owner::Standard`.
  std::vector<std::filesystem::path> system_folders = {"/usr/local/cuda", "/usr/include", "/usr/lib"};

  // The launch, as in `ParseOptions`.

  std::vector<unsigned> groups;
  std::vector<unsigned> threads;
  std::string entry;
  std::map<std::string, std::vector<std::string>> values;

  /// What the source calls each kernel's parameters, by the kernel's symbol or by its name without namespaces
  /// and template arguments. PTX itself only numbers them.
  std::map<std::string, std::vector<std::string>> parameter_names;
};

/// Throws `Error`. An instruction that it does not know is refused only when a thread reaches it.
machine::GpuProgram read(const Source& ptx, const Request& request);

}  // namespace fenceline::ptx
