#include "fix/kernels/choices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

constexpr std::uint8_t buffers = 1;
constexpr std::uint8_t shared_memory = 2;
constexpr std::uint8_t images = 4;

constexpr const char* block_barrier = "__syncthreads()";
constexpr const char* warp_barrier = "__syncwarp()";

}  // namespace

KernelChoices::KernelChoices(const Program& program, std::uint8_t storage_classes, bool has_vulkan_model)
    : program_(program),
      classes_(storage_classes),
      is_shader_(is_shader(program)),
      is_classic_(is_shader_ && !has_vulkan_model) {}

AllowedStrengths KernelChoices::allowed_in(const Program& file) const {
  AllowedStrengths allowed(file, is_shader_ ? Vocabulary::Vulkan : Vocabulary::Ptx, SubgroupScope::Withheld);
  allowed.add_storage_classes(classes_);
  return allowed;
}

std::vector<Strength> KernelChoices::fences_without_arguments() const {
  const auto fence = [](const char* phrase, Scope scope, std::uint8_t semantics) {
    return Strength{
        .mode = {.order = Order::AcqRel, .scope = scope, .vulkan = VulkanMode{.semantics = semantics}},
        .phrase = phrase};
  };
  constexpr std::uint8_t all = buffers | shared_memory | images;
  return {fence("memoryBarrierBuffer()", Scope::QueueFamily, buffers),
          fence("memoryBarrierShared()", Scope::QueueFamily, shared_memory),
          fence("memoryBarrierImage()", Scope::QueueFamily, images),
          fence("groupMemoryBarrier()", Scope::Workgroup, all),
          fence("memoryBarrier()", Scope::QueueFamily, all)};
}

std::vector<Strength> KernelChoices::of_operation(OperationSite& site) const {
  if (is_classic_ && !site.scope) {
    if (site.kind != OperationSite::Kind::Fence) return {};
    std::vector<Strength> fences = fences_without_arguments();
    fences.push_back({.present = false});
    return fences;
  }
  // There, the widest scope is the queue family, and its name is `gl_ScopeDevice`.
  if (is_classic_ && site.mode.scope == Scope::QueueFamily) site.mode.scope = Scope::Device;
  std::vector<Strength> strengths = allowed_in(program_).of_operation(site);
  std::erase_if(strengths, [&](const Strength& strength) {
    const VulkanMode vulkan = strength.mode.vulkan.value_or(VulkanMode{});
    return is_classic_ &&
           (strength.mode.scope == Scope::QueueFamily || vulkan.make_available || vulkan.make_visible);
  });
  return strengths;
}

std::vector<Strength> KernelChoices::of_declaration(const Program& file, const DeclarationSite& site) const {
  std::vector<Strength> strengths = allowed_in(file).of_declaration(site);
  if (is_classic_)
    std::erase_if(strengths,
                  [](const Strength& strength) { return strength.mode.scope != Scope::QueueFamily; });
  return strengths;
}

std::vector<Strength> KernelChoices::of_new_fence() const {
  return is_classic_ ? fences_without_arguments() : allowed_in(program_).of_new_fences().front();
}

std::vector<std::string> KernelChoices::of_new_barrier(bool in_warp, FixTarget target) const {
  if (!is_shader_) return {in_warp ? warp_barrier : block_barrier};
  if (in_warp) return {};
  std::vector<std::string> barriers = {"barrier()"};
  if ((classes_ & ~shared_memory) == 0) return barriers;
  if (is_classic_) {
    barriers.emplace_back("groupMemoryBarrier(); barrier(); groupMemoryBarrier()");
    return barriers;
  }
  for (const bool makes_visible : {false, true}) {
    if (makes_visible && target == FixTarget::WebGpu) break;
    const VulkanMode vulkan{
        .semantics = classes_, .make_available = makes_visible, .make_visible = makes_visible};
    barriers.push_back(
        spell_glsl_barrier({.order = Order::AcqRel, .scope = Scope::Workgroup, .vulkan = vulkan}));
  }
  return barriers;
}

std::string ptx_of(const Strength& inserted) {
  if (!inserted.phrase.empty()) return inserted.phrase == warp_barrier ? "bar.warp.sync -1;" : "bar.sync 0;";
  const Scope scope = inserted.mode.scope;
  return fmt::format("membar.{};", scope == Scope::Workgroup ? "cta" : scope == Scope::Device ? "gl" : "sys");
}

}  // namespace fenceline::fixes
