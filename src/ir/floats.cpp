// Floating point. The machine has `float` and `double`, and the runtime has the `long double` of x86. Other
// types can only be copied.

#include <fmt/format.h>

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

constexpr unsigned extended_bits = 80;

unsigned usual_width(unsigned bits) {
  if (bits == 32 || bits == 64) return bits;
  throw Unsupported{fmt::format("this operation on a float of {} bits", bits)};
}

/// compiler-rt's name for a type.
std::string_view mode_of(unsigned bits) {
  if (bits == extended_bits) return "xf";
  return usual_width(bits) == 32 ? "sf" : "df";
}

Number call_for(Translation& in, const std::string& symbol, const Registers& arguments, unsigned bits) {
  return {call_runtime(in, symbol, arguments, bits > 64 ? 2 : 1), bits};
}

}  // namespace

void require_usual_float(const Translation& in, TypeRef type) {
  usual_width(in.module.bits_of(in.module.lane_of(type)));
}

Number float_operator(Translation& in, Opcode op, const Number& a, const Number& b) {
  const unsigned bits = op >= Opcode::FloatEqual ? 1 : a.bits;
  if (a.bits == extended_bits) {
    constexpr std::array names = {"add", "subtract", "multiply", "divide", "equal", "less"};
    const char* const name = names.at(static_cast<int>(op) - static_cast<int>(Opcode::FloatAdd));
    return call_for(in, fmt::format("fenceline_extended_{}", name), registers_of({a, b}), bits);
  }
  const Register result = in.out.compute(
      {.op = op, .type = assemble::word_type, .a = a.low(), .b = b.low(), .other = usual_width(a.bits)});
  return {{result}, bits};
}

Register compare_floats(Translation& in, unsigned predicate, const Number& a, const Number& b) {
  // A predicate has a bit for each outcome that makes it true. Exactly one of the four holds.
  constexpr unsigned if_equal = 1;
  constexpr unsigned if_greater = 2;
  constexpr unsigned if_less = 4;
  constexpr unsigned if_unordered = 8;
  if ((predicate & if_unordered) != 0) return in.integers.negate(compare_floats(in, ~predicate & 7U, a, b));
  Register result = in.out.constant(0);
  const auto allow = [&](unsigned outcome, Opcode op, const Number& left, const Number& right) {
    if ((predicate & outcome) != 0)
      result = in.out.apply(Opcode::Or, result, float_operator(in, op, left, right).low());
  };
  allow(if_equal, Opcode::FloatEqual, a, b);
  allow(if_greater, Opcode::FloatLess, b, a);
  allow(if_less, Opcode::FloatLess, a, b);
  return result;
}

Number float_extreme(Translation& in, bool wants_greater, const Number& a, const Number& b) {
  const Register prefers_b =
      float_operator(in, Opcode::FloatLess, wants_greater ? a : b, wants_greater ? b : a).low();
  const Register is_number = float_operator(in, Opcode::FloatEqual, a, a).low();
  return in.integers.select(is_number, in.integers.select(prefers_b, b, a), b);
}

Number convert_float(Translation& in, Operation operation, const Number& from, unsigned bits) {
  using enum Operation;
  Integers& integers = in.integers;
  const bool is_signed = operation == FPToSI || operation == SIToFP;
  const auto emit = [&](Opcode op, unsigned type_bits, Register operand, unsigned width) {
    const IntType type{static_cast<std::uint8_t>(type_bits), is_signed};
    return in.out.compute({.op = op, .type = type, .a = operand, .other = usual_width(width)});
  };
  if (operation == FPTrunc || operation == FPExt) {
    if (std::max(from.bits, bits) != extended_bits)
      return {{emit(Opcode::FloatToFloat, usual_width(bits), from.low(), from.bits)}, bits};
    const char* const verb = operation == FPExt ? "extend" : "trunc";
    return call_for(in, fmt::format("__{}{}{}2", verb, mode_of(from.bits), mode_of(bits)), from.words, bits);
  }
  if (std::max(from.bits, bits) > 128) throw Unsupported{"a conversion of more than 128 bits"};
  const bool fits_machine = std::max(from.bits, bits) <= 64;
  if (operation == UIToFP || operation == SIToFP) {
    if (fits_machine)
      return {{emit(Opcode::IntegerToFloat, 64, integers.resize(from, 64, is_signed).low(), bits)}, bits};
    const std::string symbol = fmt::format("__float{}ti{}", is_signed ? "" : "un", mode_of(bits));
    return call_for(in, symbol, integers.resize(from, 128, is_signed).words, bits);
  }
  if (fits_machine) {
    const unsigned type_bits = assemble::is_machine_width(bits) && bits > 1 ? bits : 64;
    return integers.resize({{emit(Opcode::FloatToInteger, type_bits, from.low(), from.bits)}, 64}, bits);
  }
  const std::string symbol = fmt::format("__fix{}{}ti", is_signed ? "" : "uns", mode_of(from.bits));
  return integers.resize(call_for(in, symbol, from.words, 128), bits);
}

Number call_math(Translation& in, std::string_view name, const std::vector<Number>& arguments) {
  const unsigned bits = arguments.front().bits;
  const char* const suffix = bits == extended_bits ? "l" : usual_width(bits) == 32 ? "f" : "";
  return call_for(in, fmt::format("{}{}", name, suffix), registers_of(arguments), bits);
}

}  // namespace fenceline::ir
