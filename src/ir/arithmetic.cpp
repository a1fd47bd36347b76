// The intrinsic functions that only compute. Each is written for one lane.

#include <bit>

#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

using Numbers = std::vector<Number>;
/// `bits` is the width of the result.
using Formula = Number (*)(Translation&, const Numbers& arguments, unsigned bits);

/// A result that has wrapped, and whether that has changed it.
struct Checked {
  Number result;
  Register overflows = 0;
};

template <Opcode Op, bool IsSigned>
Checked checked(Integers& integers, const Number& a, const Number& b) {
  if (Op == Opcode::Multiply) {
    const Number exact =
        integers.multiply(integers.resize(a, 2 * a.bits, IsSigned), integers.resize(b, 2 * a.bits, IsSigned));
    const Number result = integers.resize(exact, a.bits);
    return {result, integers.negate(integers.equal(exact, integers.resize(result, exact.bits, IsSigned)))};
  }
  const Number result = Op == Opcode::Add ? integers.add(a, b) : integers.subtract(a, b);
  if (!IsSigned) return {result, Op == Opcode::Add ? integers.less(result, a) : integers.less(a, b)};
  const Number changed = integers.bitwise(Opcode::Xor, a, result);
  const Number against = integers.bitwise(Opcode::Xor, b, Op == Opcode::Add ? result : a);
  return {result, integers.is_negative(integers.bitwise(Opcode::And, changed, against))};
}

template <Opcode Op, bool IsSigned>
Number saturating(Translation& in, const Numbers& x, unsigned bits) {
  Integers& integers = in.integers;
  const auto [result, overflows] = checked<Op, IsSigned>(integers, x[0], x[1]);
  Number limit = Op == Opcode::Add ? integers.all_ones(bits) : integers.constant(0, bits);
  if (IsSigned) {
    const Number least = integers.least_signed(bits);
    limit = integers.select(integers.is_negative(x[0]), least, integers.invert(least));
  }
  return integers.select(overflows, limit, result);
}

template <bool WantsGreater, bool IsSigned>
Number extreme(Translation& in, const Numbers& x, unsigned /*bits*/) {
  return in.integers.select(in.integers.less(x[0], x[1], IsSigned), x[WantsGreater ? 1 : 0],
                            x[WantsGreater ? 0 : 1]);
}

template <bool IsSigned>
Number three_way(Translation& in, const Numbers& x, unsigned bits) {
  Integers& integers = in.integers;
  return integers.subtract(integers.resize(truth(integers.less(x[1], x[0], IsSigned)), bits),
                           integers.resize(truth(integers.less(x[0], x[1], IsSigned)), bits));
}

Number absolute(Translation& in, const Numbers& x, unsigned bits) {
  return in.integers.select(in.integers.is_negative(x[0]),
                            in.integers.subtract(in.integers.constant(0, bits), x[0]), x[0]);
}

Number ones(Translation& in, const Numbers& x, unsigned /*bits*/) { return in.integers.count_ones(x[0]); }

Number leading_zeros(Translation& in, const Numbers& x, unsigned bits) {
  Number smeared = x[0];
  for (unsigned step = 1; step < bits; step *= 2)
    smeared = in.integers.bitwise(Opcode::Or, smeared, in.integers.shift_right(smeared, step));
  return in.integers.count_ones(in.integers.invert(smeared));
}

Number trailing_zeros(Translation& in, const Numbers& x, unsigned bits) {
  Integers& integers = in.integers;
  return integers.count_ones(integers.bitwise(Opcode::And, integers.invert(x[0]),
                                              integers.subtract(x[0], integers.constant(1, bits))));
}

template <unsigned Unit>
Number reversed(Translation& in, const Numbers& x, unsigned /*bits*/) {
  Numbers parts = in.integers.split(x[0], Unit);
  std::ranges::reverse(parts);
  return in.integers.join(parts);
}

/// Shifts two numbers as one, and keeps one half. The other is shifted in two steps, as the count may be 0.
template <bool GoesLeft>
Number funnel(Translation& in, const Numbers& x, unsigned bits) {
  Integers& integers = in.integers;
  if (!std::has_single_bit(bits) && bits > 64) throw Unsupported{"a rotation of this width"};
  const Number last = integers.constant(bits - 1, bits);
  const Number count = std::has_single_bit(bits)
                           ? integers.bitwise(Opcode::And, x[2], last)
                           : integers.divide(Opcode::Remainder, x[2], integers.constant(bits, bits), false);
  const Number rest = integers.subtract(last, count);
  const Number high = integers.shift(Opcode::ShiftLeft, GoesLeft ? x[0] : integers.shift_left(x[0], 1),
                                     GoesLeft ? count : rest);
  const Number low = integers.shift(Opcode::ShiftRight, GoesLeft ? integers.shift_right(x[1], 1) : x[1],
                                    GoesLeft ? rest : count);
  return integers.bitwise(Opcode::Or, high, low);
}

template <Opcode Op>
Number combined(Translation& in, const Numbers& x, unsigned /*bits*/) {
  if (Op == Opcode::Add) return in.integers.add(x[0], x[1]);
  if (Op == Opcode::Multiply) return in.integers.multiply(x[0], x[1]);
  return Op >= Opcode::FloatAdd ? float_operator(in, Op, x[0], x[1]) : in.integers.bitwise(Op, x[0], x[1]);
}

Number magnitude(Translation& in, const Numbers& x, unsigned bits) {
  return in.integers.bitwise(Opcode::And, x[0], in.integers.invert(in.integers.least_signed(bits)));
}

Number with_sign(Translation& in, const Numbers& x, unsigned bits) {
  return in.integers.bitwise(Opcode::Or, magnitude(in, x, bits),
                             in.integers.bitwise(Opcode::And, x[1], in.integers.least_signed(bits)));
}

template <bool WantsGreater>
Number extreme_number(Translation& in, const Numbers& x, unsigned /*bits*/) {
  return float_extreme(in, WantsGreater, x[0], x[1]);
}

Number multiply_and_add(Translation& in, const Numbers& x, unsigned /*bits*/) {
  return float_operator(in, Opcode::FloatAdd, float_operator(in, Opcode::FloatMultiply, x[0], x[1]), x[2]);
}

/// The machine's conversion saturates, and so does the runtime's.
template <Operation Conversion>
Number clamped(Translation& in, const Numbers& x, unsigned bits) {
  if (x[0].bits > 64 || bits < 8 || bits > 128 || !std::has_single_bit(bits))
    throw Unsupported{"a saturating conversion to this width"};
  return convert_float(in, Conversion, x[0], bits);
}

/// The second argument has a bit for each class, from signalling NaNs to positive infinity.
Number is_in_class(Translation& in, const Numbers& x, unsigned /*bits*/) {
  Integers& integers = in.integers;
  const unsigned bits = x[0].bits;
  if (bits == 80) {
    // A `double` of the same class: its sign, the outline of its exponent, and the outline of its fraction.
    const Number exponent = integers.slice(x[0], 64, 15);
    const Number middling =
        integers.select(integers.is_zero(exponent), integers.constant(0, 11), integers.constant(1, 11));
    const Register is_top = integers.equal(exponent, integers.all_ones(15));
    const Number has_rest = truth(integers.negate(integers.is_zero(integers.slice(x[0], 0, 62))));
    const Number outline = integers.join({integers.resize(has_rest, 51), integers.slice(x[0], 62, 1),
                                          integers.select(is_top, integers.all_ones(11), middling),
                                          integers.slice(x[0], 79, 1)});
    return is_in_class(in, {outline, x[1]}, 1);
  }
  if (bits != 32 && bits != 64) throw Unsupported{"the class of such a float"};
  const std::uint64_t normal = 1ULL << (bits == 32 ? 23 : 52);
  const std::uint64_t infinity = assemble::mask_of(bits - 1) & -normal;
  const Number size = magnitude(in, x, bits);
  const auto is_at_least = [&](std::uint64_t least) {
    return integers.negate(integers.less(size, integers.constant(least, bits)));
  };
  assemble::Builder& out = in.out;
  // 0 for zero, and then subnormal, normal and infinite.
  const Register rank = out.apply(Opcode::Add, out.apply(Opcode::Add, is_at_least(1), is_at_least(normal)),
                                  is_at_least(infinity));
  const Register of_number = out.select(
      integers.is_negative(x[0]), out.apply(Opcode::Subtract, out.constant(5), rank), out.offset(rank, 6));
  const Register index = out.select(is_at_least(infinity + 1), is_at_least(infinity + normal / 2), of_number);
  return truth(out.cut(out.apply(Opcode::ShiftRight, x[1].low(), index), 1));
}

Number masked_pointer(Translation& in, const Numbers& x, unsigned bits) {
  return in.integers.bitwise(Opcode::And, x[0], in.integers.resize(x[1], bits));
}

const std::unordered_map<std::string_view, Formula>& formulas() {
  using enum Opcode;
  static const std::unordered_map<std::string_view, Formula> table = {
      {"uadd.sat", saturating<Add, false>},
      {"sadd.sat", saturating<Add, true>},
      {"usub.sat", saturating<Subtract, false>},
      {"ssub.sat", saturating<Subtract, true>},
      {"umax", extreme<true, false>},
      {"smax", extreme<true, true>},
      {"umin", extreme<false, false>},
      {"smin", extreme<false, true>},
      {"ucmp", three_way<false>},
      {"scmp", three_way<true>},
      {"abs", absolute},
      {"ctpop", ones},
      {"ctlz", leading_zeros},
      {"cttz", trailing_zeros},
      {"bswap", reversed<8>},
      {"bitreverse", reversed<1>},
      {"fshl", funnel<true>},
      {"fshr", funnel<false>},
      {"ptrmask", masked_pointer},
      {"fabs", magnitude},
      {"copysign", with_sign},
      {"maxnum", extreme_number<true>},
      {"minnum", extreme_number<false>},
      {"maximumnum", extreme_number<true>},
      {"minimumnum", extreme_number<false>},
      {"fmuladd", multiply_and_add},
      {"fptoui.sat", clamped<Operation::FPToUI>},
      {"fptosi.sat", clamped<Operation::FPToSI>},
      {"is.fpclass", is_in_class},
  };
  return table;
}

const std::unordered_map<std::string_view, Formula>& reductions() {
  using enum Opcode;
  static const std::unordered_map<std::string_view, Formula> table = {
      {"vector.reduce.add", combined<Add>},
      {"vector.reduce.mul", combined<Multiply>},
      {"vector.reduce.and", combined<And>},
      {"vector.reduce.or", combined<Or>},
      {"vector.reduce.xor", combined<Xor>},
      {"vector.reduce.umax", extreme<true, false>},
      {"vector.reduce.smax", extreme<true, true>},
      {"vector.reduce.umin", extreme<false, false>},
      {"vector.reduce.smin", extreme<false, true>},
      {"vector.reduce.fadd", combined<FloatAdd>},
      {"vector.reduce.fmul", combined<FloatMultiply>},
      {"vector.reduce.fmax", extreme_number<true>},
      {"vector.reduce.fmin", extreme_number<false>},
  };
  return table;
}

using Check = Checked (*)(Integers&, const Number&, const Number&);
constexpr std::array<std::pair<std::string_view, Check>, 6> checks = {{
    {"uadd.with.overflow", checked<Opcode::Add, false>},
    {"sadd.with.overflow", checked<Opcode::Add, true>},
    {"usub.with.overflow", checked<Opcode::Subtract, false>},
    {"ssub.with.overflow", checked<Opcode::Subtract, true>},
    {"umul.with.overflow", checked<Opcode::Multiply, false>},
    {"smul.with.overflow", checked<Opcode::Multiply, true>},
}};

/// These are calls of the C library's functions of the same names.
constexpr std::array math_functions = {"sqrt", "floor",     "ceil",  "trunc", "round", "roundeven",
                                       "rint", "nearbyint", "fma",   "pow",   "exp",   "exp2",
                                       "log",  "log2",      "log10", "sin",   "cos",   "tan",
                                       "asin", "acos",      "atan",  "atan2", "ldexp"};
/// These gather the sign of each lane.
constexpr std::array sign_masks = {"x86.sse2.pmovmskb", "x86.sse.movmsk", "x86.sse2.movmsk",
                                   "x86.avx2.pmovmskb"};

/// Visits the arguments for each lane. One that is a scalar goes to all.
template <typename Visit>
void for_each_lane(Translation& in, Node call, Visit visit) {
  std::vector<Numbers> arguments;
  for (unsigned at = 0; at < in.llvm.GetNumArgOperands(call); ++at)
    arguments.push_back(in.lanes_of(in.llvm.GetOperand(call, at)));
  for (std::size_t lane = 0; lane < arguments.front().size(); ++lane) {
    Numbers own;
    for (const Numbers& argument : arguments) own.push_back(argument[argument.size() == 1 ? 0 : lane]);
    visit(own);
  }
}

}  // namespace

std::optional<Registers> translate_arithmetic(Translation& in, Node call, std::string_view name) {
  const auto bits = [&] { return in.module.bits_of(in.module.lane_of(in.llvm.TypeOf(call))); };
  Numbers lanes;
  if (const auto formula = formulas().find(name); formula != formulas().end()) {
    for_each_lane(in, call, [&](const Numbers& x) { lanes.push_back(formula->second(in, x, bits())); });
  } else if (std::ranges::count(math_functions, name) > 0) {
    for_each_lane(in, call, [&](const Numbers& x) { lanes.push_back(call_math(in, name, x)); });
  } else if (name == "powi") {
    for_each_lane(in, call, [&](const Numbers& x) {
      require_usual_float(in, in.llvm.TypeOf(call));
      lanes.push_back(
          {call_runtime(in, bits() == 32 ? "__powisf2" : "__powidf2", registers_of(x), 1), bits()});
    });
  } else if (std::ranges::count(sign_masks, name) > 0) {
    for_each_lane(in, call, [&](const Numbers& x) { lanes.push_back(truth(in.integers.is_negative(x[0]))); });
    lanes = {in.integers.resize(in.integers.join(lanes), bits())};
  } else if (name == "experimental.cttz.elts") {
    for_each_lane(in, call, [&](const Numbers& x) {
      lanes.push_back(truth(in.integers.negate(in.integers.is_zero(x[0]))));
    });
    const Number mask = in.integers.join(lanes);
    lanes = {in.integers.resize(trailing_zeros(in, {mask}, mask.bits), bits())};
  } else if (const auto reduction = reductions().find(name); reduction != reductions().end()) {
    for (unsigned at = 0; at < in.llvm.GetNumArgOperands(call); ++at) {
      for (const Number& lane : in.lanes_of(in.llvm.GetOperand(call, at)))
        lanes = {lanes.empty() ? lane : reduction->second(in, {lanes[0], lane}, lane.bits)};
    }
  } else if (const auto* const check =
                 std::ranges::find(checks, name, &std::pair<std::string_view, Check>::first);
             check != checks.end()) {
    Numbers flags;
    for_each_lane(in, call, [&](const Numbers& x) {
      const Checked outcome = check->second(in.integers, x[0], x[1]);
      lanes.push_back(outcome.result);
      flags.push_back(truth(outcome.overflows));
    });
    lanes.insert(lanes.end(), flags.begin(), flags.end());
  } else {
    return std::nullopt;
  }
  return registers_of(lanes);
}

}  // namespace fenceline::ir
