#include "spirv/literals.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "assemble/draft.hpp"

namespace fenceline::spirv {
namespace {

struct Numeral {
  bool is_negative = false;
  bool is_hexadecimal = false;
  std::string_view digits;

  explicit Numeral(std::string_view text) : is_negative(text.starts_with('-')), digits(text) {
    if (is_negative || text.starts_with('+')) digits.remove_prefix(1);
    is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    if (is_hexadecimal) digits.remove_prefix(2);
  }

  template <typename Number, typename Format>
  [[nodiscard]] std::optional<Number> magnitude(Format format) const {
    Number value{};
    const char* const end = digits.data() + digits.size();
    const auto [stop, failure] = std::from_chars(digits.data(), end, value, format);
    return failure == std::errc() && stop == end && !digits.starts_with('-') ? std::optional(value)
                                                                             : std::nullopt;
  }
};

constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;
constexpr std::uint64_t half_infinity = 0x7C00;
constexpr std::uint64_t half_nan = 0x7E00;
constexpr std::uint64_t half_sign = 0x8000;

}  // namespace

std::optional<std::uint64_t> read_integer(std::string_view text, unsigned bits) {
  const Numeral numeral(text);
  const std::uint64_t mask = assemble::mask_of(bits);
  const auto value = numeral.magnitude<std::uint64_t>(numeral.is_hexadecimal ? 16 : 10);
  if (!value || *value > (numeral.is_negative ? mask / 2 + 1 : mask)) return std::nullopt;
  return (numeral.is_negative ? -*value : *value) & mask;
}

std::optional<std::uint64_t> read_float(std::string_view text, unsigned bits) {
  Numeral numeral(text);
  const std::string_view past_greatest = bits == 16 ? "p+16" : bits == 32 ? "p+128" : "p+1024";
  const bool is_special = numeral.is_hexadecimal && text.ends_with(past_greatest);
  if (is_special) numeral.digits.remove_suffix(past_greatest.size());
  std::optional<double> value =
      numeral.magnitude<double>(numeral.is_hexadecimal ? std::chars_format::hex : std::chars_format::general);
  if (!value) return std::nullopt;
  if (is_special) value = *value == 1 ? INFINITY : NAN;
  return encode(numeral.is_negative ? -*value : *value, bits);
}

double decode(std::uint64_t pattern, unsigned bits) {
  if (bits == 64) return std::bit_cast<double>(pattern);
  if (bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
  const std::uint64_t rest = pattern & (half_sign - 1);
  // A subnormal number has the spacing of the least normal one.
  const int steps = std::max(static_cast<int>(rest >> half_fraction_bits), 1) - 1;
  const double size = rest > half_infinity ? NAN
                      : rest == half_infinity
                          ? INFINITY
                          : std::ldexp(static_cast<int>(rest) - (steps << half_fraction_bits),
                                       steps + half_least_exponent - half_fraction_bits);
  return (pattern & half_sign) != 0 ? -size : size;
}

std::uint64_t encode(double value, unsigned bits) {
  if (bits == 64) return std::bit_cast<std::uint64_t>(value);
  if (bits == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const std::uint64_t sign = std::signbit(value) ? half_sign : 0;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? half_nan : half_infinity);
  const int exponent = std::max(std::ilogb(value), half_least_exponent);
  const auto units =
      static_cast<std::uint64_t>(std::nearbyint(std::ldexp(std::abs(value), half_fraction_bits - exponent)));
  // The leading bit of `units` carries into the exponent.
  const auto steps = static_cast<std::uint64_t>(exponent - half_least_exponent);
  return sign | std::min((steps << half_fraction_bits) + units, half_infinity);
}

}  // namespace fenceline::spirv
