// Instructions on floats, with those of GLSL.std.450. Vulkan lets them be a little off. Here each is computed
// with doubles and rounded once, and where GLSL names no result, such as for `sqrt(-1)`, it is that of C.

#include <cmath>
#include <numbers>

#include "spirv/memory.hpp"

namespace fenceline::spirv {
namespace {

constexpr Number::Kind real = Number::Kind::Float;
using Reals = const Numbers&;

struct NamedFunction {
  std::string_view name;
  std::size_t operands;
  RealFunction function;
};

template <double (*Function)(double)>
double of_first(double x, double /*y*/, double /*z*/) {
  return Function(x);
}

double smooth_step(double low, double high, double x) {
  const double t = std::fmin(std::fmax((x - low) / (high - low), 0), 1);
  return t * t * (3 - 2 * t);
}

// clang-format off
constexpr auto real_functions = std::to_array<NamedFunction>({
    {"Round", 1, of_first<std::round>}, {"RoundEven", 1, of_first<std::nearbyint>}, {"Trunc", 1, of_first<std::trunc>},
    {"Floor", 1, of_first<std::floor>}, {"Ceil", 1, of_first<std::ceil>},
    {"Sin", 1, of_first<std::sin>}, {"Cos", 1, of_first<std::cos>}, {"Tan", 1, of_first<std::tan>},
    {"Asin", 1, of_first<std::asin>}, {"Acos", 1, of_first<std::acos>}, {"Atan", 1, of_first<std::atan>},
    {"Sinh", 1, of_first<std::sinh>}, {"Cosh", 1, of_first<std::cosh>}, {"Tanh", 1, of_first<std::tanh>},
    {"Asinh", 1, of_first<std::asinh>}, {"Acosh", 1, of_first<std::acosh>}, {"Atanh", 1, of_first<std::atanh>},
    {"Exp", 1, of_first<std::exp>}, {"Log", 1, of_first<std::log>}, {"Exp2", 1, of_first<std::exp2>},
    {"Log2", 1, of_first<std::log2>}, {"Sqrt", 1, of_first<std::sqrt>},
    {"InverseSqrt", 1, [](double x, double, double) { return 1 / std::sqrt(x); }},
    {"Fract", 1, [](double x, double, double) { return x - std::floor(x); }},
    {"Radians", 1, [](double x, double, double) { return x * std::numbers::pi / 180; }},
    {"Degrees", 1, [](double x, double, double) { return x * 180 / std::numbers::pi; }},
    {"Atan2", 2, [](double y, double x, double) { return std::atan2(y, x); }},
    {"Pow", 2, [](double x, double y, double) { return std::pow(x, y); }},
    {"Step", 2, [](double edge, double x, double) { return x < edge ? 0.0 : 1.0; }},
    {"FMix", 3, [](double x, double y, double a) { return x * (1 - a) + y * a; }},
    {"Fma", 3, [](double x, double y, double z) { return std::fma(x, y, z); }},
    {"SmoothStep", 3, smooth_step},
});
// clang-format on

Number call_named(std::string_view name, const Number& x) {
  return call_real(name, std::ranges::find(real_functions, name, &NamedFunction::name)->function, {x});
}

Number magnitude(const Number& x) { return x & ~x.like(-0.0); }
Number is_ordered(Reals x) { return equal(x[0], x[0]) & equal(x[1], x[1]); }

/// Each ordered comparison is the negation of an unordered one.
struct Comparison {
  std::string_view ordered;
  std::string_view opposite;
  Number (*holds)(Reals);
};
constexpr auto comparisons = std::to_array<Comparison>({
    {"Equal", "NotEqual", [](Reals x) { return equal(x[0], x[1]); }},
    {"NotEqual", "Equal", [](Reals x) { return is_ordered(x) & ~equal(x[0], x[1]); }},
    {"LessThan", "GreaterThanEqual", [](Reals x) { return x[0] < x[1]; }},
    {"GreaterThan", "LessThanEqual", [](Reals x) { return x[1] < x[0]; }},
    {"LessThanEqual", "GreaterThan", [](Reals x) { return (x[0] < x[1]) | equal(x[0], x[1]); }},
    {"GreaterThanEqual", "LessThan", [](Reals x) { return (x[1] < x[0]) | equal(x[0], x[1]); }},
});

Numbers split_whole(const Number& x) {
  const Number whole = call_named("Trunc", x);
  return {x - whole, whole};
}

Numbers split_exponent(const Number& x) {
  const RealFunction fraction = [](double value, double, double) {
    int exponent = 0;
    return std::frexp(value, &exponent);
  };
  const RealFunction exponent = [](double value, double, double) {
    return value == 0 ? 0 : std::logb(value) + 1;
  };
  return {call_real("fraction", fraction, {x}),
          to_integer(call_real("exponent", exponent, {x}), 32, Number::Kind::Signed)};
}

/// The second parts go to a pointer if there is one, and else follow the first in a struct.
Handler splitting(Numbers (*split)(const Number&)) {
  return [=](Translation& in) {
    Numbers firsts;
    Numbers seconds;
    for (const Number& x : in.numbers(0, real)) {
      const Numbers parts = split(x);
      firsts.push_back(parts[0]);
      seconds.push_back(parts[1]);
    }
    if (in.count() > 1) {
      Registers leaves;
      for (const Number& second : seconds) leaves.push_back(second.id);
      store(in, in.pointer(1), leaves);
    } else {
      firsts.insert(firsts.end(), seconds.begin(), seconds.end());
    }
    in.define(firsts);
  };
}

void translate_ldexp(Translation& in) {
  Numbers values = in.numbers(0, real);
  const Numbers exponents = in.numbers(1, Number::Kind::Signed);
  in.expect(values.size() == exponents.size(), "operands of one size");
  const RealFunction scale = [](double x, double exponent, double) {
    constexpr double past_any = 10'000;
    return std::ldexp(x, static_cast<int>(std::fmin(std::fmax(exponent, -past_any), past_any)));
  };
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = call_real("Ldexp", scale, {values[at], to_float(exponents[at], values[at].bits)});
  in.define(values);
}

/// How a component is kept in some bits of a word.
struct Packing {
  std::string_view name;
  unsigned bits;
  /// `Float` stands for a half, and the others for a normalized integer.
  Number::Kind kind;

  [[nodiscard]] double scale() const {
    return std::ldexp(1, static_cast<int>(bits) - (is_signed() ? 1 : 0)) - 1;
  }
  [[nodiscard]] bool is_signed() const { return kind == Number::Kind::Signed; }

  [[nodiscard]] Number pack(const Number& x) const {
    if (kind == real) return x.resized(bits).as(Number::Kind::Unsigned);
    const Number within = least(greatest(x, x.like(is_signed() ? -1 : 0)), x.like(1));
    return to_integer(call_named("Round", within * x.like(scale())), bits, kind).as(Number::Kind::Unsigned);
  }
  [[nodiscard]] Number unpack(const Number& field) const {
    if (kind == real) return field.as(real).resized(32);
    const Number whole = to_float(field.as(kind), 32);
    return greatest(whole / whole.like(scale()), whole.like(-1));
  }
};
constexpr auto packings = std::to_array<Packing>({{"Snorm4x8", 8, Number::Kind::Signed},
                                                  {"Unorm4x8", 8, Number::Kind::Unsigned},
                                                  {"Snorm2x16", 16, Number::Kind::Signed},
                                                  {"Unorm2x16", 16, Number::Kind::Unsigned},
                                                  {"Half2x16", 16, real}});

void add_packing(Handlers& handlers, const Packing& packing) {
  handlers.emplace(fmt::format("GLSL.std.450 Pack{}", packing.name), [&packing](Translation& in) {
    Number word = in.out.number(0);
    unsigned shift = 0;
    for (const Number& x : in.numbers(0, real))
      word = word | packing.pack(x).resized(32) << word.like(std::exchange(shift, shift + packing.bits));
    in.define_one(word);
  });
  handlers.emplace(fmt::format("GLSL.std.450 Unpack{}", packing.name), [&packing](Translation& in) {
    const Number word = in.scalar(0);
    Numbers parts;
    for (unsigned shift = 0; shift < 32; shift += packing.bits)
      parts.push_back(packing.unpack((word >> word.like(shift)).resized(packing.bits)));
    in.define(parts);
  });
}

}  // namespace

void add_floats(Handlers& handlers) {
  const auto add = [&](const std::string& name, std::size_t operands, std::function<Number(Reals)> function) {
    handlers.emplace(name, componentwise(operands, real, std::move(function)));
  };
  for (const NamedFunction& row : real_functions) {
    add(fmt::format("GLSL.std.450 {}", row.name), row.operands,
        [&row](Reals x) { return call_real(row.name, row.function, x); });
  }
  for (const Comparison& row : comparisons) {
    add(fmt::format("OpFOrd{}", row.ordered), 2, row.holds);
    add(fmt::format("OpFUnord{}", row.opposite), 2, [&row](Reals x) { return ~row.holds(x); });
  }
  add("OpFRem", 2, [](Reals x) {
    return call_real(
        "FRem", [](double a, double b, double) { return std::fmod(a, b); }, x);
  });
  add("OpFMod", 2, [](Reals x) { return x[0] - x[1] * call_named("Floor", x[0] / x[1]); });
  add("OpIsNan", 1, [](Reals x) { return ~equal(x[0], x[0]); });
  add("OpIsInf", 1, [](Reals x) { return equal(magnitude(x[0]), x[0].like(INFINITY)); });
  add("OpQuantizeToF16", 1, [](Reals x) {
    const Number rounded = x[0].resized(16).resized(x[0].bits);
    return select(magnitude(rounded) < x[0].like(0x1p-14), x[0] & x[0].like(-0.0), rounded);
  });
  add("GLSL.std.450 FAbs", 1, [](Reals x) { return magnitude(x[0]); });
  for (const Packing& packing : packings) add_packing(handlers, packing);
  const Handler bitcast = handlers.at("OpBitcast");
  handlers.insert({{"GLSL.std.450 Modf", splitting(split_whole)},
                   {"GLSL.std.450 ModfStruct", splitting(split_whole)},
                   {"GLSL.std.450 Frexp", splitting(split_exponent)},
                   {"GLSL.std.450 FrexpStruct", splitting(split_exponent)},
                   {"GLSL.std.450 Ldexp", translate_ldexp},
                   {"GLSL.std.450 PackDouble2x32", bitcast},
                   {"GLSL.std.450 UnpackDouble2x32", bitcast}});
}

}  // namespace fenceline::spirv
