#pragma once

#include <optional>
#include <set>
#include <vector>

#include "fix/patch/code_file.hpp"
#include "fix/patch/shape.hpp"
#include "machine/image.hpp"

namespace fenceline::fixes {

/// All the atomic operations that one place in the source can change, outside the standard library.
struct LoadedOperation {
  Frame frame;
  /// Their own places: one for each instantiation and each inlined copy.
  std::set<machine::PlaceId> places;
  std::vector<std::size_t> instructions;
  /// Unset if they differ.
  std::optional<LoadedShape> shape;
  /// The place is a call of the function that has the operations.
  bool is_call = false;
  /// Their order comes from this place.
  bool takes_order = true;
  /// Nothing else happens at this place, so a fence next to it is next to them.
  bool takes_fences = true;
};

/// By file, line and column.
std::vector<LoadedOperation> loaded_operations(const machine::Image& image, CodeFiles& files);

}  // namespace fenceline::fixes
