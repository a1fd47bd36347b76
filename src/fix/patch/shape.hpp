#pragma once

#include <algorithm>

#include "program/sites.hpp"

namespace fenceline::fixes {

/// What an atomic operation or a fence of a loaded program does.
struct LoadedShape {
  OperationSite::Kind kind = OperationSite::Kind::Load;
  Order order = Order::Relaxed;
  Order failure = Order::Relaxed;

  friend bool operator==(const LoadedShape&, const LoadedShape&) = default;
};

/// The weakest order that does the work of both.
inline Order joined(Order first, Order second) {
  const auto [weaker, stronger] = std::minmax(first, second);
  return weaker == Order::Acquire && stronger == Order::Release ? Order::AcqRel : stronger;
}

}  // namespace fenceline::fixes
