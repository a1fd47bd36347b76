#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "execution/memory.hpp"

namespace fenceline::machine {

/// The number of a cell, among those of all objects.
using CellId = std::uint32_t;
inline constexpr CellId no_cell = UINT32_MAX;

/// Finds the cell that a byte address names. It holds no values: those are in the events.
class Memory {
 public:
  Memory() = default;
  /// The objects must outlive it.
  explicit Memory(std::span<const Object> objects);

  [[nodiscard]] std::size_t cells() const { return cells_.size(); }
  [[nodiscard]] const Cell& cell(CellId id) const { return *cells_[id].cell; }
  [[nodiscard]] Value address(CellId id) const { return cells_[id].address; }

  /// The cell that starts at `address`, or `no_cell`.
  [[nodiscard]] CellId find(Value address) const {
    const std::size_t byte = byte_at(address);
    return byte < cell_at_byte_.size() ? cell_at_byte_[byte] : no_cell;
  }
  [[nodiscard]] bool is_in_an_object(Value address) const { return byte_at(address) < cell_at_byte_.size(); }

 private:
  struct Placed {
    const Cell* cell = nullptr;
    Value address = 0;
  };

  /// An index into `cell_at_byte_`, or a number past its end.
  [[nodiscard]] std::size_t byte_at(Value address) const {
    const auto bits = static_cast<std::uint64_t>(address);
    const std::size_t object = bits / object_stride - 1;
    if (object >= first_byte_.size() - 1) return SIZE_MAX;
    const std::size_t byte = first_byte_[object] + bits % object_stride;
    return byte < first_byte_[object + 1] ? byte : SIZE_MAX;
  }

  std::vector<Placed> cells_;
  /// The bytes of all objects, one object after the other.
  std::vector<CellId> cell_at_byte_;
  /// Where each object starts in `cell_at_byte_`, and where the last one ends.
  std::vector<std::size_t> first_byte_ = {0};
};

}  // namespace fenceline::machine
