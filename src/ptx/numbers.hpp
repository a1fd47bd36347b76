#pragma once

#include "ptx/data_type.hpp"

/// Floats of each of PTX's formats, as bits. A `double` holds every value of them all.
namespace fenceline::ptx {

enum class Rounding : std::uint8_t { Nearest, TowardZero, Down, Up, NearestAway };

inline constexpr auto roundings = std::to_array<Word<Rounding>>(
    {{"rn", Rounding::Nearest}, {"rz", Rounding::TowardZero}, {"rm", Rounding::Down}, {"rp", Rounding::Up}});

constexpr std::uint64_t ones(std::uint64_t bits) {
  return bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << bits) - 1;
}
constexpr std::uint64_t sign_bit(DataType type) { return std::uint64_t{1} << (type.bits - 1); }
/// The value of the low bits, by the type's sign.
constexpr std::int64_t extended(std::uint64_t bits, DataType type) {
  const std::uint64_t sign = type.is_signed() ? sign_bit(type) : 0;
  return static_cast<std::int64_t>(((bits & ones(type.bits)) ^ sign) - sign);
}

double decode(std::uint64_t bits, DataType format);
/// A NaN becomes the canonical one, but in `f64`.
std::uint64_t encode(double number, DataType format, Rounding rounding = Rounding::Nearest);
std::uint64_t encode_integer(std::uint64_t bits, bool is_signed, DataType format, Rounding rounding);
/// The bits of the largest finite number.
std::uint64_t largest(DataType format);
/// A subnormal number becomes 0, and keeps its sign.
std::uint64_t flushed(std::uint64_t bits, DataType format);
double round_to_integer(double number, Rounding rounding);

using Arithmetic = double (*)(double, double, double);
/// The exact result, rounded once. `operation` must be one that IEEE 754 rounds correctly.
std::uint64_t rounded(Arithmetic operation, std::array<double, 3> operands, DataType format,
                      Rounding rounding);

/// What an instruction's modifiers do to its operands and its result.
struct FloatMode {
  DataType format;
  Rounding rounding = Rounding::Nearest;
  /// `.ftz`, `.sat` and `.relu`.
  bool flushes = false;
  bool saturates = false;
  bool rectifies = false;

  [[nodiscard]] double input(std::uint64_t bits) const {
    return decode(flushes ? flushed(bits, format) : bits, format);
  }
  [[nodiscard]] std::uint64_t output(std::uint64_t bits) const;
  /// The `output` of what is `rounded`.
  [[nodiscard]] std::uint64_t result_of(Arithmetic operation, std::array<double, 3> operands) const;
};

/// As `min` and `max` have it: a NaN loses, and -0 is less than +0.
double extreme(bool is_maximum, double a, double b);

}  // namespace fenceline::ptx
