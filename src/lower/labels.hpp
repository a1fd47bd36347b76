#pragma once

#include "lower/lower.hpp"

namespace fenceline::lower {

/// An operation, as far as its labels depend on it.
struct Shape {
  enum class Kind : std::uint8_t { Load, Store, Update, CompareExchange, Fence, Barrier };
  Kind kind = Kind::Load;
  Mode mode;
  Order failure = Order::Relaxed;
  bool reduction = false;
  std::optional<VulkanMode> failure_semantics;
  /// Of a control barrier that has one apart from the scope of its mode.
  Scope execution_scope = Scope::None;
};

Events c_events(const Shape& shape);
Events ptx_events(const Shape& shape);
Events vulkan_events(const Shape& shape);

/// The narrowest scope of the vocabulary that includes `scope`, or else its widest.
Scope fit(Scope scope, Vocabulary vocabulary);

}  // namespace fenceline::lower
