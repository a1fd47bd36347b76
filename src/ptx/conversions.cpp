// `cvt` and `cvt.pack` (9.7.9 of the PTX ISA).

#include <cmath>

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

/// It is kept in the upper bits of a word.
constexpr DataType tf32{DataType::Kind::Float, 19, 10};

constexpr auto narrow_types = std::to_array<Word<DataType>>({{"tf32", tf32},
                                                             {"e4m3x2", e4m3.pair()},
                                                             {"e5m2x2", e5m2.pair()},
                                                             {"u4", unsigned_type(4)},
                                                             {"s4", signed_type(4)},
                                                             {"u2", unsigned_type(2)},
                                                             {"s2", signed_type(2)}});
constexpr auto integer_roundings = std::to_array<Word<Rounding>>({{"rni", Rounding::Nearest},
                                                                  {"rzi", Rounding::TowardZero},
                                                                  {"rmi", Rounding::Down},
                                                                  {"rpi", Rounding::Up}});

/// In their order in the instruction.
std::vector<DataType> take_types(Translation& in) {
  std::vector<DataType> types;
  for (const std::string_view modifier : in.statement().modifiers) {
    std::optional<DataType> type = look_up(data_types, modifier);
    if (!type) type = look_up(narrow_types, modifier);
    if (!type) continue;
    if (type->bits > 64 || *type == pred || types.size() == 3) in.refuse();
    in.take(modifier);
    types.push_back(*type);
  }
  if (types.size() < 2) in.refuse();
  return types;
}

void pack_integers(Translation& in, DataType to) {
  Writer& out = in.out;
  if (!in.take("sat") || !to.is_integer() || to.bits > 16) in.refuse();
  in.expect(to.bits == 16 ? 3 : 4);
  map_elements(in, u32, [&](const Registers& x) {
    Registers pieces = {out.saturate(out.extend(x[1], s32), to), out.saturate(out.extend(x[0], s32), to)};
    if (x.size() > 2) pieces.push_back(x[2]);
    return out.join(pieces, to.bits);
  });
}

void convert_integer(Translation& in, DataType to, DataType from) {
  Writer& out = in.out;
  const bool saturates = in.take("sat");
  if (to.count > 1 || from.count > 1) in.refuse();
  in.expect(2);
  Register value = out.extend(in.read(1, from), from);
  if (saturates) {
    value = from.is_signed()
                ? out.saturate(value, to)
                : out.extreme(false, value, out.constant(ones(to.bits - (to.is_signed() ? 1 : 0))));
  }
  in.write(out.cut(value, to.bits), to);
  if (from.bits >= 32) in.set_origin(in[0], in.origin(in[1]));
}

std::uint64_t integer_nearest(double whole, DataType to, DataType from) {
  if (std::isnan(whole)) return from == f64 || to.bits == 64 ? sign_bit(to) : 0;
  const int digits = static_cast<int>(to.bits) - (to.is_signed() ? 1 : 0);
  if (whole >= std::ldexp(1, digits)) return ones(digits);
  if (!to.is_signed()) return whole < 0 ? 0 : static_cast<std::uint64_t>(whole);
  return static_cast<std::int64_t>(std::max(whole, -std::ldexp(1, digits)));
}

machine::GpuProgram::Function take_conversion(Translation& in, DataType to, DataType from) {
  const std::optional<Rounding> to_integer = in.take(integer_roundings);
  const Rounding rounding =
      in.take("rna") ? Rounding::NearestAway : in.take(roundings).value_or(Rounding::Nearest);
  if ((to.is_integer() && !to_integer) ||
      (from.is_integer() && (to_integer || rounding == Rounding::NearestAway)))
    in.refuse();
  const bool flushes = in.take("ftz");
  // On the way to `.f16`, a GPU does not flush.
  const FloatMode source{.format = from, .flushes = flushes && from == f32 && to != f16};
  const FloatMode target{to, rounding, flushes && to == f32, in.take("sat"), in.take("relu")};
  const double most = in.take("satfinite") && to.is_float() ? decode(largest(to), to) : INFINITY;
  return [=](Operands x) {
    if (from.is_integer())
      return target.output(encode_integer(extended(x[0], from), from.is_signed(), to, rounding));
    double value = source.input(x[0]);
    if (to_integer) value = round_to_integer(value, *to_integer);
    if (to.is_integer()) return integer_nearest(value, to, from);
    if (target.flushes) return target.result_of([](double a, double, double) { return a; }, {value});
    return target.output(encode(std::clamp(value, -most, most), to, rounding));
  };
}

}  // namespace

void convert(Translation& in) {
  Writer& out = in.out;
  const std::vector<DataType> types = take_types(in);
  const DataType to = types[0];
  const DataType from = types[1];
  if (in.take("pack")) return pack_integers(in, to);
  if (types.size() > 2 || to.bits < 8 || from.bits < 8 || from == tf32 || from.count > to.count) in.refuse();
  if (to.is_integer() && from.is_integer()) return convert_integer(in, to, from);
  const machine::GpuProgram::Function conversion = take_conversion(in, to.element(), from.element());
  // Of two operands, the first becomes the upper half.
  const bool has_two = to.count > from.count;
  in.expect(has_two ? 3 : 2);
  Registers results;
  for (unsigned at = 0; at < to.count; ++at) {
    const Register operand = has_two ? in.read(2 - at, from) : out.piece(in.read(1, from), at, from.bits);
    results.push_back(out.cut(out.evaluate(conversion, {operand}), to.bits));
  }
  if (to == tf32)
    return in.write(out.cut(out.with(Opcode::ShiftLeft, results.front(), 32 - tf32.bits), 32), u32);
  in.write(out.join(results, to.bits), to);
}

}  // namespace fenceline::ptx
