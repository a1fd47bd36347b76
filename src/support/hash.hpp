#pragma once

#include <cstdint>
#include <functional>

namespace fenceline {

/// A hash of a sequence of numbers, or of the numbers that `number_of` gives for its items.
template <typename Range, typename Number = std::identity>
std::size_t hash_of(const Range& items, Number number_of = {}) {
  std::uint64_t hash = 0;
  for (const auto& item : items)
    hash = ((hash ^ hash >> 29U) + static_cast<std::uint64_t>(number_of(item)) + 1) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32U;
}

struct SequenceHash {
  template <typename Range>
  std::size_t operator()(const Range& items) const {
    return hash_of(items);
  }
};

}  // namespace fenceline
