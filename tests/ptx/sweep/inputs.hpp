#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

/// The operands of a sweep: each pair of a type's edge cases, and then random values.
namespace fenceline::sweep {

struct Format {
  /// Of one element. Only a float has a fraction.
  unsigned bits = 0;
  unsigned fraction = 0;
  unsigned count = 1;

  [[nodiscard]] unsigned width() const { return bits * count; }
  [[nodiscard]] std::uint64_t sign() const { return std::uint64_t{1} << (bits - 1); }
  [[nodiscard]] std::uint64_t all() const { return sign() * 2 - 1; }
  [[nodiscard]] std::uint64_t least_normal() const { return std::uint64_t{1} << fraction; }
  [[nodiscard]] std::uint64_t infinity() const { return sign() - least_normal(); }
  /// The exponent wraps, if it does not fit.
  [[nodiscard]] std::uint64_t power_of_two(int exponent) const {
    return (sign() / 2 + (exponent - 1) * least_normal()) % sign();
  }
};

inline Format format_of(const std::string& type) {
  static const std::map<std::string, Format> floats = {
      {"f16", {16, 10}},  {"bf16", {16, 7}},      {"f32", {32, 23}},      {"f64", {64, 52}},
      {"tf32", {32, 23}}, {"f16x2", {16, 10, 2}}, {"bf16x2", {16, 7, 2}}, {"e5m2x2", {8, 2, 2}}};
  if (floats.contains(type)) return floats.at(type);
  if (type == "pred") return {1};
  if (type == "e4m3x2") return {8, 0, 2};
  return {static_cast<unsigned>(std::stoi(type.substr(1))), 0, type.ends_with("x2") ? 2U : 1U};
}

inline std::vector<std::uint64_t> edges_of(const Format& format) {
  const std::uint64_t sign = format.sign();
  const std::uint64_t all = format.all();
  if (format.fraction == 0) {
    return {0,  1,   2,   7,      8,      16,       24,       31,   32,       33,       63,      64,
            65, 255, 256, 0x1F05, 0x8000, 0xFFFFFF, sign - 1, sign, sign + 1, all - 30, all - 1, all};
  }
  const auto power = [&](int exponent) { return format.power_of_two(exponent); };
  const std::uint64_t normal = format.least_normal();
  const std::uint64_t infinity = format.infinity();
  const std::uint64_t five_halves = power(1) + normal / 4;
  return {0,
          sign,
          1,
          sign + 1,
          normal - 1,
          normal,
          power(-1),
          power(0) - 1,
          power(0),
          sign + power(0),
          power(0) + 1,
          power(0) + normal / 2,
          five_halves,
          sign + five_halves,
          power(8) - 1,
          power(16) - 1,
          power(31),
          sign + power(31),
          power(63),
          infinity - 1,
          sign + infinity - 1,
          infinity,
          sign + infinity,
          sign - 1};
}

inline std::uint64_t random_value(const Format& format, std::mt19937_64& random) {
  const std::uint64_t bits = random();
  const std::uint64_t choice = random();
  const bool is_negative = choice % 3 == 0;
  if (format.fraction == 0) {
    const std::uint64_t magnitude = (bits & format.all()) >> (choice / 3 % 2 * (choice / 6 % format.bits));
    return is_negative ? ~magnitude : magnitude;
  }
  // Exponents are often near each other, and the last bits often 0, so that there are ties.
  const int spread = std::array{2, 26, 150, 1100}.at(choice / 3 % 4);
  const int exponent = static_cast<int>(choice / 12 % (2 * spread)) - spread;
  const std::uint64_t fraction = (bits << (choice >> 32U) % format.fraction) % format.least_normal();
  return (is_negative ? format.sign() : 0) + format.power_of_two(exponent) + fraction;
}

/// `operand` is 0, 1 or 2.
inline std::vector<std::uint64_t> inputs_of(const Format& format, unsigned operand, std::size_t rows) {
  const std::vector<std::uint64_t> edges = edges_of(format);
  std::mt19937_64 random(operand);
  std::vector<std::uint64_t> values(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t pair =
        std::array{row, row / edges.size(), row * 7 + row / edges.size() * 5}.at(operand);
    for (unsigned at = 0; at < format.count; ++at) {
      const std::uint64_t element = row < edges.size() * edges.size() ? edges[(pair + 11 * at) % edges.size()]
                                                                      : random_value(format, random);
      values[row] |= (element & format.all()) << at * format.bits;
    }
  }
  return values;
}

}  // namespace fenceline::sweep
