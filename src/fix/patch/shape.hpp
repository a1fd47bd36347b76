#pragma once

#include "program/sites.hpp"

namespace fenceline::fixes {

/// What an atomic operation or a fence of a loaded program does.
struct LoadedShape {
  OperationSite::Kind kind = OperationSite::Kind::Load;
  Order order = Order::Relaxed;
  Order failure = Order::Relaxed;

  friend bool operator==(const LoadedShape&, const LoadedShape&) = default;
};

}  // namespace fenceline::fixes
