#pragma once

#include <vector>

#include "fix/allowed_strengths.hpp"
#include "fix/kernels/loaded_lines.hpp"

namespace fenceline::fixes {

/// Of a program that is in GLSL or else in CUDA.
inline bool is_shader(const Program& program) { return program.traits.notation.has_storage_classes; }

/// What can be written in the files of one CUDA program or shader. A shader gets only what it can say with
/// the extensions that it has.
class KernelChoices {
 public:
  /// `has_vulkan_model`: a shader has asked for that, and for the scopes and semantics that go with it.
  KernelChoices(const Program& program, std::uint8_t storage_classes, bool has_vulkan_model);

  /// It may also change the site's mode to another name for the same.
  std::vector<Strength> of_operation(OperationSite& site) const;
  [[nodiscard]] std::vector<Strength> of_declaration(const Program& file, const DeclarationSite& site) const;
  [[nodiscard]] std::vector<Strength> of_new_fence() const;
  /// Statements, each stronger than the one before. `in_warp` is for a place that not all threads of a
  /// workgroup reach.
  [[nodiscard]] std::vector<std::string> of_new_barrier(bool in_warp, FixTarget target) const;

 private:
  [[nodiscard]] AllowedStrengths allowed_in(const Program& file) const;
  [[nodiscard]] std::vector<Strength> fences_without_arguments() const;

  const Program& program_;
  std::uint8_t classes_;
  bool is_shader_;
  /// It is a shader in the memory model GLSL450.
  bool is_classic_;
};

/// What nvcc makes of a new fence or barrier.
std::string ptx_of(const Strength& inserted);

}  // namespace fenceline::fixes
