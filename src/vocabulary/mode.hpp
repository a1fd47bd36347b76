#pragma once

#include <cstdint>
#include <optional>

#include "vocabulary/vocabulary.hpp"

namespace fenceline {

/// `Plain` is a non-atomic or weak access, or a barrier with no order of its own.
enum class Order : std::uint8_t { Plain, Relaxed, Acquire, Release, AcqRel, SeqCst };

constexpr bool acquires(Order order) { return order == Order::Acquire || order >= Order::AcqRel; }
constexpr bool releases(Order order) { return order >= Order::Release; }

/// Narrowest first. A workgroup is a CTA or block, and a device a GPU. A C++ atomic has `System`.
/// On an atomic, `None` is the scope of its own thread alone.
enum class Scope : std::uint8_t { None, Subgroup, Workgroup, Cluster, QueueFamily, Device, System };

/// PTX's ways to reach memory. On a fence, all but `Generic` make it that proxy's fence, of order `Plain`.
enum class Proxy : std::uint8_t { Generic, Surface, Texture, Constant, Alias };

/// What Vulkan and GLSL say beyond order and scope. GLSL's buffers are storage class 0, `shared` is 1, images
/// are 2 and outputs 3. What an atomic implies (non-private, available, visible) need not be set.
struct VulkanMode {
  std::uint8_t storage_class = 0;
  /// A bit for each storage class that the order covers.
  std::uint8_t semantics = 0;
  bool non_private = false;
  /// Of this access alone, at the mode's scope. The first counts on a write, the second on a read.
  bool available = false;
  bool visible = false;
  /// Of all that the order covers.
  bool make_available = false;
  bool make_visible = false;

  friend bool operator==(const VulkanMode&, const VulkanMode&) = default;
};

/// How an operation orders memory, as its own language says it.
struct Mode {
  Order order = Order::Plain;
  Scope scope = Scope::None;
  Proxy proxy = Proxy::Generic;
  /// Set by Vulkan, GLSL and Khronos tests only.
  std::optional<VulkanMode> vulkan;
  /// A load through a cache that writes do not reach: `ld.global.nc`.
  bool non_coherent = false;
  /// In a CPU's assembly or the kernel's C: which fence it is, or what else sets it apart.
  Tag mark = Tag::Any;

  friend bool operator==(const Mode&, const Mode&) = default;
};

}  // namespace fenceline
