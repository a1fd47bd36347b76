// Arithmetic on floats of all widths (9.7.3 and 9.7.4 of the PTX ISA).
//
// An approximate function gives the nearest float to the true value, which is within its bounds of error. A
// product and a sum are never fused unless the code says so.

#include <cmath>

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

FloatMode take_float_mode(Translation& in, DataType type) {
  if (!type.is_float()) in.refuse();
  return {type.element(), in.take(roundings).value_or(Rounding::Nearest), in.take("ftz"), in.take("sat"),
          in.take("relu")};
}

double float_sum(double a, double b, double) { return a + b; }
double float_difference(double a, double b, double) { return a - b; }
double float_product(double a, double b, double) { return a * b; }
double float_quotient(double a, double b, double) { return a / b; }
double float_fused(double a, double b, double c) { return std::fma(a, b, c); }
double float_reciprocal(double a, double, double) { return 1 / a; }
double float_root(double a, double, double) { return std::sqrt(a); }
double float_reciprocal_root(double a, double, double) { return 1 / std::sqrt(a); }
double float_sine(double a, double, double) { return std::sin(a); }
double float_cosine(double a, double, double) { return std::cos(a); }
double float_logarithm(double a, double, double) { return std::log2(a); }
double float_power(double a, double, double) { return std::exp2(a); }
double float_tanh(double a, double, double) { return std::tanh(a); }
/// `div.approx` multiplies by a reciprocal that it flushes to 0.
double float_fast_quotient(double a, double b, double) {
  return std::abs(b) > 0x1p126 ? a * std::copysign(0, b) : a / b;
}

std::uint64_t fused_single(Operands x) {
  const auto single = [&](std::size_t at) { return std::bit_cast<float>(static_cast<std::uint32_t>(x[at])); };
  const float result = std::fma(single(0), single(1), single(2));
  return std::isnan(result) ? ones(31) : std::bit_cast<std::uint32_t>(result);
}

/// `native` is the machine's operator that does the same, or else `Move`.
void compute_floats(Translation& in, Arithmetic operation, std::size_t operands, Opcode native) {
  const DataType type = in.type();
  const FloatMode mode = take_float_mode(in, type);
  const bool is_approximate = in.take("approx");
  if (is_approximate && operation == float_quotient) operation = float_fast_quotient;
  in.take("full");
  in.expect(operands + 1);
  const bool is_usual = mode.rounding == Rounding::Nearest && !mode.flushes && !mode.saturates &&
                        !mode.rectifies && !is_approximate && type.bits >= 32;
  // These see, and give, only the upper half of a double.
  const std::uint64_t kept = is_approximate && mode.flushes && type == f64 ? ~ones(32) : UINT64_MAX;
  const auto general = [=](Operands x) {
    std::array<double, 3> inputs{};
    for (std::size_t at = 0; at < operands; ++at) inputs[at] = mode.input(x[at] & kept);
    return kept &
           (is_approximate ? mode.output(encode(operation(inputs[0], inputs[1], inputs[2]), mode.format))
                           : mode.result_of(operation, inputs));
  };
  map_elements(in, type, [&](const Registers& x) {
    if (is_usual && native != Opcode::Move)
      return in.out.compute({.op = native, .a = x[0], .b = x[1], .other = type.bits});
    return is_usual && operation == float_fused && type == f32 ? in.out.evaluate(fused_single, x)
                                                               : in.out.evaluate(general, x);
  });
}

template <Arithmetic operation, std::size_t operands, Opcode native = Opcode::Move>
void arithmetic(Translation& in) {
  compute_floats(in, operation, operands, native);
}

template <bool is_absolute>
void change_sign(Translation& in) {
  const DataType type = in.type();
  const bool flushes = in.take("ftz");
  in.expect(2);
  map_elements(in, type, [&](const Registers& x) {
    const Register value =
        flushes ? in.out.evaluate([=](Operands it) { return flushed(it[0], type); }, x) : x[0];
    return is_absolute ? in.out.with(Opcode::And, value, ~sign_bit(type))
                       : in.out.with(Opcode::Xor, value, sign_bit(type));
  });
}

void copy_sign(Translation& in) {
  Writer& out = in.out;
  const DataType type = in.type();
  in.expect(3);
  map_elements(in, type, [&](const Registers& x) {
    return out.apply(Opcode::Or, out.with(Opcode::And, x[0], sign_bit(type)),
                     out.with(Opcode::And, x[1], ~sign_bit(type)));
  });
}

template <bool is_maximum>
void extreme_float(Translation& in) {
  const DataType type = in.type();
  const FloatMode mode = take_float_mode(in, type);
  const bool keeps_nan = in.take("NaN");
  const bool joins_signs = in.take("xorsign");
  const bool is_absolute = in.take("abs");
  in.expect(3, 4);
  const auto choose = [=](Operands x) {
    double best = NAN;
    for (const std::uint64_t bits : x) {
      const double value = mode.input(bits);
      if (keeps_nan && std::isnan(value)) return encode(value, mode.format);
      best = extreme(is_maximum, best, is_absolute ? std::abs(value) : value);
    }
    return encode(joins_signs && ((x[0] ^ x[1]) & sign_bit(type)) != 0 ? -best : best, mode.format);
  };
  map_elements(in, type, [&](const Registers& x) { return in.out.evaluate(choose, x); });
}

void test_float(Translation& in) {
  // The least and the most that the bits can be, without the sign. Zero counts as normal.
  const DataType type = in.type();
  const std::uint64_t finite = largest(type);
  const std::uint64_t subnormal = ones(type.fraction);
  struct Range {
    std::uint64_t least;
    std::uint64_t most;
    bool has_zero = false;
  };
  const Range range = in.require(std::to_array<Word<Range>>({{"finite", {0, finite}},
                                                             {"infinite", {finite + 1, finite + 1}},
                                                             {"number", {0, finite + 1}},
                                                             {"notanumber", {finite + 2, UINT64_MAX}},
                                                             {"normal", {subnormal + 1, finite, true}},
                                                             {"subnormal", {1, subnormal}}}));
  in.expect(2);
  const auto test = [=](Operands x) {
    const std::uint64_t magnitude = x[0] & ~sign_bit(type);
    return (magnitude >= range.least && magnitude <= range.most) || (range.has_zero && magnitude == 0);
  };
  in.write(in.out.cut(in.out.evaluate(test, {in.read(1, type)}), 1), pred);
}

constexpr auto float_instructions = std::to_array<Word<Meaning>>({
    {"add", arithmetic<float_sum, 2, Opcode::FloatAdd>},
    {"sub", arithmetic<float_difference, 2, Opcode::FloatSubtract>},
    {"mul", arithmetic<float_product, 2, Opcode::FloatMultiply>},
    {"div", arithmetic<float_quotient, 2, Opcode::FloatDivide>},
    {"fma", arithmetic<float_fused, 3>},
    {"mad", arithmetic<float_fused, 3>},
    {"rcp", arithmetic<float_reciprocal, 1>},
    {"sqrt", arithmetic<float_root, 1>},
    {"rsqrt", arithmetic<float_reciprocal_root, 1>},
    {"sin", arithmetic<float_sine, 1>},
    {"cos", arithmetic<float_cosine, 1>},
    {"lg2", arithmetic<float_logarithm, 1>},
    {"ex2", arithmetic<float_power, 1>},
    {"tanh", arithmetic<float_tanh, 1>},
    {"neg", change_sign<false>},
    {"abs", change_sign<true>},
    {"copysign", copy_sign},
    {"min", extreme_float<false>},
    {"max", extreme_float<true>},
    {"testp", test_float},
});

}  // namespace

Meaning float_instruction(std::string_view opcode) {
  return look_up(float_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
