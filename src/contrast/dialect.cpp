#include "contrast/dialect.hpp"

#include <algorithm>
#include <array>

namespace fenceline::contrasting {
namespace {

using Shape = OperationShape::Kind;

bool has_order(Shape shape, Order order, Dialect::Syntax syntax) {
  const bool is_native = syntax >= Dialect::Syntax::Ptx;
  if (order == Order::SeqCst) return !is_native || (syntax == Dialect::Syntax::Ptx && shape == Shape::Fence);
  if (shape == Shape::Load) return !releases(order);
  if (shape == Shape::Store) return !acquires(order);
  return order > (shape == Shape::Fence ? Order::Relaxed : Order::Plain);
}

/// The ways in which Vulkan can say an operation, weakest first.
std::vector<Mode> vulkan_modes(Shape shape, Order order, const std::vector<Scope>& scopes) {
  std::vector<Mode> modes;
  const bool is_plain = order == Order::Plain;
  if (is_plain) modes = {{.vulkan = VulkanMode()}, {.vulkan = VulkanMode{.non_private = true}}};
  for (const Scope scope : scopes) {
    VulkanMode mode{.semantics = static_cast<std::uint8_t>(order > Order::Relaxed ? 1 : 0),
                    .non_private = is_plain,
                    .available = is_plain && shape == Shape::Store,
                    .visible = is_plain && shape == Shape::Load};
    modes.push_back({.order = order, .scope = scope, .vulkan = mode});
    mode.make_available = releases(order);
    mode.make_visible = acquires(order);
    if (order > Order::Relaxed) modes.push_back({.order = order, .scope = scope, .vulkan = mode});
  }
  return modes;
}

}  // namespace

bool Kind::is_at_least(const contrasting::Kind& other) const {
  const auto implies = [](bool premise, bool conclusion) { return !premise || conclusion; };
  const Order wanted = other.mode.order;
  const VulkanMode own = mode.vulkan.value_or(VulkanMode());
  const VulkanMode its = other.mode.vulkan.value_or(VulkanMode());
  return is_fence() == other.is_fence() && implies(other.reads(), reads()) &&
         implies(other.writes(), writes()) && implies(!other.is_plain(), !is_plain()) &&
         implies(acquires(wanted) && other.kind != Shape::Store, acquires(mode.order)) &&
         implies(releases(wanted) && other.kind != Shape::Load, releases(mode.order)) &&
         implies(wanted == Order::SeqCst, mode.order == wanted) && mode.scope >= other.mode.scope &&
         implies(its.non_private, own.non_private || !is_plain()) &&
         implies(its.make_available, own.make_available) && implies(its.make_visible, own.make_visible);
}

Dialect::Dialect(Vocabulary first, Vocabulary second) {
  std::vector<Scope> scopes = {Scope::System};
  if (first == Vocabulary::Ptx && second == first) {
    syntax = Syntax::Ptx;
    levels = {Scope::Workgroup, Scope::Device};
    scopes = {Scope::Workgroup, Scope::Device, Scope::System};
  } else if (first == Vocabulary::Vulkan && second == first) {
    syntax = Syntax::Vulkan;
    levels = {Scope::Subgroup, Scope::Workgroup, Scope::QueueFamily};
    scopes = {Scope::Subgroup, Scope::Workgroup, Scope::QueueFamily, Scope::Device};
  } else if (is_of_gpu(first) && is_of_gpu(second)) {
    syntax = Syntax::Cuda;
    levels = {Scope::Workgroup};
    scopes = {Scope::Workgroup, Scope::Device};
  }
  widest = scopes.back();
  for (const Shape shape : {Shape::Load, Shape::Store, Shape::Fence, Shape::Update}) {
    for (const Order order :
         {Order::Plain, Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst}) {
      if (!has_order(shape, order, syntax)) continue;
      std::vector<Mode> modes;
      for (const Scope scope : order == Order::Plain ? std::vector{Scope::None} : scopes)
        modes.push_back({order, scope});
      for (const Mode& mode : syntax == Syntax::Vulkan ? vulkan_modes(shape, order, scopes) : modes)
        kinds.push_back({{shape, mode}});
    }
  }
}

std::string Dialect::description() const {
  constexpr std::array<const char*, 4> tests = {"C++ tests", "CUDA tests on one GPU", "PTX tests",
                                                "Vulkan tests in one storage class"};
  return tests.at(static_cast<std::size_t>(syntax)) +
         std::string(" of loads, stores, exchanges and fences, with any orders") +
         (levels.empty() ? "" : ", scopes, placement") + " and data or control dependencies";
}

int Dialect::level_of(Scope scope) const {
  // A block is a cluster by itself, and a GPU has one queue family.
  if (scope == Scope::Cluster) scope = Scope::Workgroup;
  if (levels.empty()) return scope <= Scope::Workgroup ? -1 : 0;
  return static_cast<int>(std::ranges::lower_bound(levels, scope) - levels.begin());
}

}  // namespace fenceline::contrasting
