#include "machine/floats.hpp"

#include <bit>
#include <cmath>

namespace fenceline::machine {
namespace {

// A double has more than twice the digits of a float. So rounding a result to a double first, and then to a
// float, gives the same as rounding it once.

double float_in(Value bits, unsigned width) {
  return width == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// A number that is converted is rounded only once.
template <typename Number>
Value bits_of(Number number, unsigned width) {
  return width == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                     : std::bit_cast<Value>(static_cast<double>(number));
}

Value integer_of(double number, IntType type) {
  const int digits = type.bits - static_cast<int>(type.is_signed);
  const std::uint64_t greatest = UINT64_MAX >> (64 - digits);
  if (std::isnan(number)) return 0;
  if (number >= std::ldexp(1, digits)) return static_cast<Value>(greatest);
  if (!type.is_signed) return number < 0 ? 0 : static_cast<Value>(static_cast<std::uint64_t>(number));
  return number < -std::ldexp(1, digits) ? static_cast<Value>(~greatest) : static_cast<Value>(number);
}

}  // namespace

Value compute_with_floats(const Instruction& instruction, Value left, Value right) {
  const unsigned width = instruction.other;
  const double a = float_in(left, width);
  const double b = float_in(right, width);
  switch (instruction.op) {
    case Opcode::FloatAdd:
      return bits_of(a + b, width);
    case Opcode::FloatSubtract:
      return bits_of(a - b, width);
    case Opcode::FloatMultiply:
      return bits_of(a * b, width);
    case Opcode::FloatDivide:
      return bits_of(a / b, width);
    case Opcode::FloatEqual:
      return static_cast<Value>(a == b);
    case Opcode::FloatLess:
      return static_cast<Value>(a < b);
    case Opcode::IntegerToFloat:
      return instruction.type.is_signed ? bits_of(left, width)
                                        : bits_of(static_cast<std::uint64_t>(left), width);
    case Opcode::FloatToInteger:
      return integer_of(a, instruction.type);
    default:
      return bits_of(a, instruction.type.bits);
  }
}

}  // namespace fenceline::machine
