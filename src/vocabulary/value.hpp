#pragma once

#include <cstdint>

namespace fenceline {

/// Every integer, truth value and address. A value of a narrow type is kept sign- or zero-extended.
using Value = std::int64_t;

struct IntType {
  /// 1, 8, 16, 32 or 64.
  std::uint8_t bits = 32;
  bool is_signed = true;

  [[nodiscard]] constexpr int bytes() const { return (bits + 7) / 8; }
  friend bool operator==(IntType, IntType) = default;
};
inline constexpr IntType bool_type{1, false};
inline constexpr IntType int_type{32, true};
inline constexpr IntType unsigned_type{32, false};
/// Also the type of addresses.
inline constexpr IntType long_type{64, true};

/// `value` cut to the width of `type`. (Converting to `bool` is a comparison with 0, not a wrap.)
constexpr Value wrap(Value value, IntType type) {
  const int unused = 64 - type.bits;
  const std::uint64_t shifted = static_cast<std::uint64_t>(value) << unused;
  return type.is_signed ? static_cast<Value>(shifted) >> unused : static_cast<Value>(shifted >> unused);
}

}  // namespace fenceline
