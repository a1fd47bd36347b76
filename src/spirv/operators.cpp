// Instructions on integers and truth values, and those that floats share with them.

#include <numeric>

#include "spirv/translation.hpp"

namespace fenceline::spirv {
namespace {

using Operands = const Numbers&;

Number checked_divisor(const Number& divisor) {
  divisor.out->require(~equal(divisor, divisor.like(0)), FailureKind::DivisionByZero, "divides by zero");
  return divisor;
}

Number signed_quotient(Operands x) {
  const Number overflows = equal(x[0], x[0].pattern(1ULL << (x[0].bits - 1))) & equal(x[1], x[1].like(-1));
  return (x[0] / checked_divisor(x[1])).only_if(~overflows);
}

/// Vulkan leaves it undefined if either operand is negative.
Number signed_remainder(Operands x) {
  return (x[0] % checked_divisor(x[1])).only_if(~((x[0] | x[1]) < x[0].like(0)));
}

Number is_shift_of(const Number& value, const Number& count) {
  return count.as(Number::Kind::Unsigned) < count.like(value.bits);
}
Number shift_right(Operands x) { return (x[0] >> x[1]).only_if(is_shift_of(x[0], x[1])); }

Number is_field_of(const Number& value, const Number& offset, const Number& count) {
  const Number start = offset.as(Number::Kind::Unsigned).resized(64);
  const Number length = count.as(Number::Kind::Unsigned).resized(64);
  const Number width = start.like(value.bits);
  return ~(width < start) & ~(width - start < length);
}

Number insert_field(Operands x) {
  const Number mask = ones_below(x[0], x[3]) << x[2];
  return ((x[0] & ~mask) | (x[1] << x[2] & mask)).only_if(is_field_of(x[0], x[2], x[3]));
}

Number extract_field(Operands x) {
  const Number mask = ones_below(x[0], x[2]);
  Number field = x[0] >> x[1] & mask;
  if (x[0].kind == Number::Kind::Signed) {
    const Number top = mask ^ mask.as(Number::Kind::Unsigned) >> mask.like(1);
    field = (field ^ top) - top;
  }
  return field.only_if(is_field_of(x[0], x[1], x[2]));
}

Number reverse_bits(Operands x) {
  Number value = x[0];
  for (unsigned distance = 1; distance < value.bits; distance *= 2) {
    // Every other run of so many bits.
    const Number mask = value.pattern(UINT64_MAX / ((1ULL << distance) + 1));
    value = (value & mask) << value.like(distance) | (value >> value.like(distance) & mask);
  }
  return value;
}

Number sign_of(Operands x) {
  const Number zero = x[0].like(0);
  return select(x[0] < zero, x[0].like(-1), select(zero < x[0], x[0].like(1), zero));
}

Number clamped(Operands x) { return least(greatest(x[0], x[1]), x[2]).only_if(~(x[2] < x[1])); }

struct Operator {
  /// A `?` stands for each letter of `kinds`. Those say how operands are read: S is signed, and F and N are
  /// floats.
  std::string_view name;
  std::string_view kinds;
  std::size_t operands;
  Number (*apply)(Operands);
};

// clang-format off
constexpr auto operators = std::to_array<Operator>({
    {"Op?Add", "IF", 2, [](Operands x) { return x[0] + x[1]; }},
    {"Op?Sub", "IF", 2, [](Operands x) { return x[0] - x[1]; }},
    {"Op?Mul", "IF", 2, [](Operands x) { return x[0] * x[1]; }},
    {"Op?Negate", "SF", 1, [](Operands x) { return -x[0]; }},
    {"OpUDiv", "U", 2, [](Operands x) { return x[0] / checked_divisor(x[1]); }},
    {"OpUMod", "U", 2, [](Operands x) { return x[0] % checked_divisor(x[1]); }},
    {"OpSDiv", "S", 2, signed_quotient},
    {"OpSRem", "S", 2, signed_remainder},
    {"OpSMod", "S", 2, signed_remainder},
    {"OpFDiv", "F", 2, [](Operands x) { return x[0] / x[1]; }},
    {"OpVectorTimesScalar", "F", 2, [](Operands x) { return x[0] * x[1]; }},
    {"OpMatrixTimesScalar", "F", 2, [](Operands x) { return x[0] * x[1]; }},

    {"OpShiftLeftLogical", "U", 2, [](Operands x) { return (x[0] << x[1]).only_if(is_shift_of(x[0], x[1])); }},
    {"OpShiftRightLogical", "U", 2, shift_right},
    {"OpShiftRightArithmetic", "S", 2, shift_right},
    {"OpBitwiseAnd", "U", 2, [](Operands x) { return x[0] & x[1]; }},
    {"OpBitwiseOr", "U", 2, [](Operands x) { return x[0] | x[1]; }},
    {"OpBitwiseXor", "U", 2, [](Operands x) { return x[0] ^ x[1]; }},
    {"OpNot", "U", 1, [](Operands x) { return ~x[0]; }},
    {"OpBitFieldInsert", "U", 4, insert_field},
    {"OpBitField?Extract", "US", 3, extract_field},
    {"OpBitReverse", "U", 1, reverse_bits},

    {"OpLogicalAnd", "U", 2, [](Operands x) { return x[0] & x[1]; }},
    {"OpLogicalOr", "U", 2, [](Operands x) { return x[0] | x[1]; }},
    {"OpLogicalNot", "U", 1, [](Operands x) { return ~x[0]; }},
    {"OpLogicalEqual", "U", 2, [](Operands x) { return ~(x[0] ^ x[1]); }},
    {"OpLogicalNotEqual", "U", 2, [](Operands x) { return x[0] ^ x[1]; }},
    {"OpIEqual", "U", 2, [](Operands x) { return equal(x[0], x[1]); }},
    {"OpINotEqual", "U", 2, [](Operands x) { return ~equal(x[0], x[1]); }},
    {"Op?LessThan", "US", 2, [](Operands x) { return x[0] < x[1]; }},
    {"Op?GreaterThan", "US", 2, [](Operands x) { return x[1] < x[0]; }},
    {"Op?LessThanEqual", "US", 2, [](Operands x) { return ~(x[1] < x[0]); }},
    {"Op?GreaterThanEqual", "US", 2, [](Operands x) { return ~(x[0] < x[1]); }},

    {"GLSL.std.450 SAbs", "S", 1, [](Operands x) { return select(x[0] < x[0].like(0), -x[0], x[0]); }},
    {"GLSL.std.450 ?Sign", "SF", 1, sign_of},
    {"GLSL.std.450 ?Min", "USFN", 2, [](Operands x) { return least(x[0], x[1]); }},
    {"GLSL.std.450 ?Max", "USFN", 2, [](Operands x) { return greatest(x[0], x[1]); }},
    {"GLSL.std.450 ?Clamp", "USFN", 3, clamped},
});

/// The result of each of these may have another width than its operand.
constexpr auto conversions = std::to_array<Operator>({
    {"Op?Convert", "USF", 1, [](Operands x) { return x[0].resized(x[1].bits); }},
    {"OpConvert?ToF", "US", 1, [](Operands x) { return to_float(x[0], std::max(x[1].bits, 16U)); }},
    {"OpConvertFToU", "F", 1, [](Operands x) { return to_integer(x[0], x[1].bits, Number::Kind::Unsigned); }},
    {"OpConvertFToS", "F", 1, [](Operands x) { return to_integer(x[0], x[1].bits, Number::Kind::Signed); }},
    {"OpBitCount", "U", 1, [](Operands x) { return count_ones(x[0]).resized(x[1].bits); }},
    {"GLSL.std.450 FindILsb", "S", 1, [](Operands x) { return lowest_one(x[0]).resized(x[1].bits); }},
    {"GLSL.std.450 FindUMsb", "S", 1, [](Operands x) {
       return highest_one(x[0]).as(Number::Kind::Signed).resized(x[1].bits); }},
    {"GLSL.std.450 FindSMsb", "S", 1, [](Operands x) {
       return highest_one(select(x[0] < x[0].like(0), ~x[0], x[0])).as(Number::Kind::Signed).resized(x[1].bits); }},
});
// clang-format on

template <typename Add>
void for_each_spelling(const Operator& row, const Add& add) {
  using enum Number::Kind;
  for (const char letter : row.kinds) {
    std::string name(row.name);
    std::ranges::replace(name, '?', letter);
    add(name, letter == 'S' ? Signed : letter == 'F' || letter == 'N' ? Float : Unsigned);
  }
}

Number high_product(const Number& a, const Number& b) {
  if (a.bits < 64) return (a.resized(64) * b.resized(64) >> a.like(a.bits)).resized(a.bits);
  const Number zero = a.like(0);
  const Number high{a.out, a.out->apply(Opcode::MultiplyHigh, a.id, b.id), 64};
  return high - select(a < zero, b, zero) - select(b < zero, a, zero);
}

/// Gives a struct of two vectors: the low parts, and the high ones.
Handler two_parts(Number::Kind kind, Numbers (*apply)(const Number&, const Number&)) {
  return [=](Translation& in) {
    const Numbers left = in.numbers(0, kind);
    const Numbers right = in.numbers(1, kind);
    in.expect(left.size() == right.size(), "operands of one size");
    Numbers both(2 * left.size());
    for (std::size_t at = 0; at < left.size(); ++at) {
      const Numbers parts = apply(left[at], right[at]);
      both[at] = parts[0];
      both[left.size() + at] = parts[1];
    }
    in.define(both);
  };
}

Handler fold_truths(Number (*join)(const Number&, const Number&)) {
  return [=](Translation& in) {
    const Numbers all = in.numbers(0, Number::Kind::Unsigned);
    in.define_one(std::accumulate(all.begin() + 1, all.end(), all[0], join));
  };
}

/// An operand that is a scalar has four bytes packed into it.
Handler integer_dot(Number::Kind left_kind, Number::Kind right_kind) {
  return [=](Translation& in) {
    const auto parts = [&](std::size_t index, Number::Kind kind) {
      Numbers all = in.numbers(index, kind);
      if (all.size() > 1) return all;
      const Number packed = std::exchange(all, {})[0];
      for (unsigned shift = 0; shift < 32; shift += 8)
        all.push_back((packed >> packed.like(shift)).resized(8));
      return all;
    };
    const Numbers left = parts(0, left_kind);
    const Numbers right = parts(1, right_kind);
    in.expect(left.size() == right.size(), "operands of one size");
    Number sum = in.result_scalar().as(Number::Kind::Unsigned).pattern(0);
    for (std::size_t at = 0; at < left.size(); ++at)
      sum = sum + left[at].resized(sum.bits) * right[at].resized(sum.bits);
    in.define_one(sum);
  };
}

}  // namespace

void add_operators(Handlers& handlers) {
  using enum Number::Kind;
  for (const Operator& row : operators) {
    for_each_spelling(row, [&](const std::string& name, Number::Kind kind) {
      handlers.emplace(name, componentwise(row.operands, kind, row.apply));
    });
  }
  for (const Operator& row : conversions) {
    for_each_spelling(row, [&](const std::string& name, Number::Kind kind) {
      handlers.emplace(name, [&row, kind](Translation& in) {
        const Number like = in.result_scalar();
        componentwise(1, kind, [&](Operands x) { return row.apply({x[0], like}); })(in);
      });
    });
  }
  using Part = const Number&;
  const auto product = [](Part a, Part b) { return Numbers{a * b, high_product(a, b)}; };
  handlers.insert({
      {"OpIAddCarry", two_parts(Unsigned,
                                [](Part a, Part b) {
                                  return Numbers{a + b, (a + b < a).resized(a.bits)};
                                })},
      {"OpISubBorrow", two_parts(Unsigned,
                                 [](Part a, Part b) {
                                   return Numbers{a - b, (a < b).resized(a.bits)};
                                 })},
      {"OpUMulExtended", two_parts(Unsigned, product)},
      {"OpSMulExtended", two_parts(Signed, product)},
      {"OpAny", fold_truths(operator|)},
      {"OpAll", fold_truths(operator&)},
      {"OpAssumeTrueKHR",
       [](Translation& in) { in.out.require(in.scalar(0), FailureKind::User, "assumes what is false"); }},
  });
  for (const std::string suffix : {"", "KHR"}) {
    handlers.insert({{"OpUDot" + suffix, integer_dot(Unsigned, Unsigned)},
                     {"OpSDot" + suffix, integer_dot(Signed, Signed)},
                     {"OpSUDot" + suffix, integer_dot(Signed, Unsigned)}});
  }
}

}  // namespace fenceline::spirv
