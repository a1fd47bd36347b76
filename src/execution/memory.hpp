#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vocabulary/value.hpp"

namespace fenceline {

struct Origin;

/// One scalar of shared memory.
struct Cell {
  /// What it holds before anything writes it.
  enum class Start : std::uint8_t {
    /// The value `initial`.
    Given,
    /// Any value, as in `__shared__` memory.
    Any,
    /// Nothing: to use it is a failed assertion.
    Unset,
  };

  /// "x", "a[1]" or "nodes[0].next".
  std::string name;
  IntType type = int_type;
  Value initial = 0;
  bool is_pointer = false;
  /// In bytes, from the start of its object.
  Value offset = 0;
  Start start = Start::Given;

  friend bool operator==(const Cell&, const Cell&) = default;
};

/// A shared variable: a scalar, or an array or struct flattened into its scalars.
struct Object {
  std::string name;
  /// By offset.
  std::vector<Cell> cells;
  /// In bytes.
  Value size = 0;
  /// The workgroup whose copy of a `__shared__` or `shared` variable this is.
  std::optional<int> workgroup;

  // The rest is about a real program.

  /// What the cell is for.
  enum class Role : std::uint8_t {
    Data,
    /// It holds the threads that sleep on the variable that it is named after.
    Sleepers,
    /// It is written when the thread that it is named after is started; or when that ends.
    ThreadStart,
    ThreadEnd,
  };
  Role role = Role::Data;
  /// Set if it is on the heap.
  const Origin* allocated_at = nullptr;

  friend bool operator==(const Object&, const Object&) = default;
};

/// Addresses count bytes. Objects lie far apart, so that no index leads from one to another.
inline constexpr Value object_stride = Value{1} << 40;
constexpr Value address_of(std::size_t object, Value offset = 0) {
  return static_cast<Value>(object + 1) * object_stride + offset;
}
/// The index of the object that an address lies in or after.
constexpr std::size_t object_of(Value address) {
  return static_cast<std::size_t>(address / object_stride - 1);
}

/// The cell that starts at `address`, or null if there is none.
inline const Cell* find_cell(std::span<const Object> objects, Value address) {
  if (object_of(address) >= objects.size()) return nullptr;
  const std::vector<Cell>& cells = objects[object_of(address)].cells;
  const auto found = std::ranges::lower_bound(cells, address % object_stride, {}, &Cell::offset);
  return found != cells.end() && found->offset == address % object_stride ? &*found : nullptr;
}

}  // namespace fenceline
