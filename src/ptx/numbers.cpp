#include "ptx/numbers.hpp"

#include <bit>
#include <cfenv>
#include <cmath>

namespace fenceline::ptx {
namespace {

int bias_of(DataType format) { return (1 << (format.bits - format.fraction - 2)) - 1; }

double with_rounding(Arithmetic operation, std::array<double, 3> operands, Rounding rounding) {
  if (rounding == Rounding::Nearest) return operation(operands[0], operands[1], operands[2]);
  constexpr std::array modes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  // These keep the compiler from moving the operation past a change of the mode.
  const volatile Arithmetic opaque = operation;
  const int before = std::fegetround();
  std::fesetround(modes.at(static_cast<std::size_t>(rounding)));
  const volatile double result = opaque(operands[0], operands[1], operands[2]);
  std::fesetround(before);
  return result;
}

}  // namespace

// `e4m3` has no infinity: only the very last of its patterns is not a number.
std::uint64_t largest(DataType format) {
  return ones(format.bits - 1) - (format == e4m3 ? 1 : std::uint64_t{1} << format.fraction);
}

double decode(std::uint64_t bits, DataType format) {
  if (format == f64) return std::bit_cast<double>(bits);
  if (format == f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const std::uint64_t magnitude = bits & ones(format.bits - 1);
  const int exponent = static_cast<int>(magnitude >> format.fraction);
  const std::uint64_t digits = (bits & ones(format.fraction)) + (exponent > 0 ? 1U << format.fraction : 0);
  double number =
      std::ldexp(digits, std::max(exponent, 1) - bias_of(format) - static_cast<int>(format.fraction));
  if (magnitude > largest(format)) number = (bits & ones(format.fraction)) == 0 ? INFINITY : NAN;
  return (bits & sign_bit(format)) != 0 ? -number : number;
}

double round_to_integer(double number, Rounding rounding) {
  switch (rounding) {
    case Rounding::Nearest:
      return std::nearbyint(number);
    case Rounding::TowardZero:
      return std::trunc(number);
    case Rounding::Down:
      return std::floor(number);
    case Rounding::Up:
      return std::ceil(number);
    default:
      return std::round(number);
  }
}

std::uint64_t encode(double number, DataType format, Rounding rounding) {
  if (format == f64) return std::bit_cast<std::uint64_t>(number);
  if (std::isnan(number)) return ones(format.bits - 1);
  const std::uint64_t sign = std::signbit(number) ? sign_bit(format) : 0;
  if (number == 0) return sign;
  if (std::isinf(number)) return sign | (largest(format) + 1);
  const int least = 1 - bias_of(format);
  const int exponent = std::max(std::ilogb(number), least);
  const double digits =
      round_to_integer(std::ldexp(number, static_cast<int>(format.fraction) - exponent), rounding);
  // The leading digit, and any carry out of the fraction, add to the exponent.
  const std::uint64_t magnitude = (static_cast<std::uint64_t>(exponent - least) << format.fraction) +
                                  static_cast<std::uint64_t>(std::abs(digits));
  const bool stays_finite =
      rounding == Rounding::TowardZero || rounding == (sign != 0 ? Rounding::Up : Rounding::Down);
  return sign | std::min(magnitude, largest(format) + (stays_finite ? 0 : 1));
}

std::uint64_t rounded(Arithmetic operation, std::array<double, 3> operands, DataType format,
                      Rounding rounding) {
  if (format == f64 || rounding != Rounding::Nearest)
    return encode(with_rounding(operation, operands, rounding), format, rounding);
  // To round twice to the nearest can break a tie that was none. Of the two neighbours, the odd one is no
  // tie.
  const double down = with_rounding(operation, operands, Rounding::Down);
  const double up = with_rounding(operation, operands, Rounding::Up);
  return encode((std::bit_cast<std::uint64_t>(down) & 1U) != 0 ? down : up, format);
}

std::uint64_t encode_integer(std::uint64_t bits, bool is_signed, DataType format, Rounding rounding) {
  const auto high = static_cast<double>(extended(bits >> 32U, is_signed ? s32 : u32));
  return rounded([](double a, double b, double) { return a + b; },
                 {std::ldexp(high, 32), static_cast<double>(bits & ones(32))}, format, rounding);
}

std::uint64_t flushed(std::uint64_t bits, DataType format) {
  return (bits & ones(format.bits - 1)) >> format.fraction == 0 ? bits & sign_bit(format) : bits;
}

std::uint64_t FloatMode::output(std::uint64_t bits) const {
  if (flushes) bits = flushed(bits, format);
  if (!saturates && !rectifies) return bits;
  const double number = decode(bits, format);
  if (std::isnan(number)) return saturates ? 0 : bits;
  if (std::signbit(number)) return 0;
  return saturates && number > 1 ? encode(1, format) : bits;
}

std::uint64_t FloatMode::result_of(Arithmetic operation, std::array<double, 3> operands) const {
  if (!flushes || format == f64) return output(rounded(operation, operands, format, rounding));
  // A GPU flushes what would be too small with all its digits, even if a subnormal's would round up.
  const DataType wider{format.kind, format.bits + 1, format.fraction};
  const double number = decode(rounded(operation, operands, wider, rounding), wider);
  const bool is_tiny = std::abs(number) < std::ldexp(1, 1 - bias_of(format));
  return output(encode(is_tiny ? std::copysign(0, number) : number, format, rounding));
}

double extreme(bool is_maximum, double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == is_maximum ? b : a;
}

}  // namespace fenceline::ptx
