#pragma once

#include "spirv/settings.hpp"

/// clspv compiles OpenCL C. Its reflection says what the host must supply, and names the kernel's arguments.
namespace fenceline::spirv {

class Reflection {
 public:
  /// Gives the module the names of this kernel's arguments.
  Reflection(Module& module, Id kernel);

  /// The value of a specialization constant, if it is the host that chooses it.
  [[nodiscard]] std::optional<std::uint64_t> specialization(std::uint32_t spec_id) const;
  /// Writes what the kernel expects to be told of the launch.
  void fill_push_constants(const machine::Launch& launch, Contents& contents) const;
  /// Writes the program's constants and initial data, if they are at this binding.
  void fill_buffer(std::uint32_t set, std::uint32_t binding, Contents& contents) const;

 private:
  void name_argument(const Instruction& argument);
  void name_member(Id variable, std::uint32_t offset, const std::string& name);

  Module& module_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Id>> bound_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, const Instruction*> data_;
  Id push_constants_ = absent;
  std::vector<const Instruction*> launch_fields_;
  std::map<std::uint32_t, std::uint64_t> specializations_;
};

}  // namespace fenceline::spirv
