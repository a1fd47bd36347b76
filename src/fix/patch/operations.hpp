#pragma once

#include <optional>
#include <vector>

#include "machine/image.hpp"
#include "program/sites.hpp"

namespace fenceline::fixes {

/// What an atomic operation or a fence of a loaded program does.
struct LoadedShape {
  OperationSite::Kind kind = OperationSite::Kind::Load;
  Order order = Order::Relaxed;
  Order failure = Order::Relaxed;

  friend bool operator==(const LoadedShape&, const LoadedShape&) = default;
};

/// All the atomic operations that come from one place in the source, outside the standard library.
struct LoadedOperation {
  Frame frame;
  /// One for each instantiation and each inlined copy.
  std::vector<machine::PlaceId> places;
  std::vector<std::size_t> instructions;
  /// Unset if they differ, as they do where the order is a parameter.
  std::optional<LoadedShape> shape;
};

/// By file, line and column.
std::vector<LoadedOperation> loaded_operations(const machine::Image& image);

}  // namespace fenceline::fixes
