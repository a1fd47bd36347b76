#include "fix/strength.hpp"

#include <bit>

namespace fenceline::fixes {
namespace {

// The costly features come first, so that `weight_of` can pick them out.
constexpr Features present = 1;
constexpr Features sequentially_consistent = 2 | 4;

}  // namespace

Features features_of(const Strength& strength) {
  if (!strength.present) return 0;
  const Mode& mode = strength.mode;
  const VulkanMode vulkan = mode.vulkan.value_or(VulkanMode{});
  Features features = present;
  Features next = present;
  const auto add = [&](bool has) {
    next <<= 1;
    if (has) features |= next;
  };
  add(mode.order == Order::SeqCst);
  add(strength.failure == Order::SeqCst);
  add(acquires(mode.order));
  add(releases(mode.order));
  add(acquires(strength.failure));
  for (int scope = 0; scope < static_cast<int>(Scope::System); ++scope)
    add(static_cast<int>(mode.scope) > scope);
  for (int bit = 0; bit < 4; ++bit) add(mode.order > Order::Relaxed && (vulkan.semantics >> bit & 1) != 0);
  add(releases(mode.order) && vulkan.make_available);
  add(acquires(mode.order) && vulkan.make_visible);
  add(vulkan.non_private || vulkan.available || vulkan.visible);
  add(vulkan.available);
  add(vulkan.visible);
  return features;
}

int weight_of(Features features) {
  constexpr int surcharge = 3;
  return std::popcount(features) + surcharge * std::popcount(features & (present | sequentially_consistent));
}

}  // namespace fenceline::fixes
