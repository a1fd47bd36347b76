// Logic, shifts and fields of bits (9.7.1 and 9.7.8 of the PTX ISA).
//
// nvcc builds and takes apart structs with these, padding and all. So those that only move bits are made of
// the machine's own operators, which keep an unset bit from spoiling its neighbours.

#include <bit>

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

constexpr auto clamping = std::to_array<Word<bool>>({{"clamp", true}, {"wrap", false}});
constexpr auto directions = std::to_array<Word<bool>>({{"l", true}, {"r", false}});
/// Of `prmt`: the selectors for each value of the low two bits of its last operand, from the lowest up.
constexpr auto permutations = std::to_array<Word<std::uint64_t>>({{"f4e", 0x6543'5432'4321'3210},
                                                                  {"b4e", 0x0123'7012'6701'5670},
                                                                  {"rc8", 0x3333'2222'1111'0000},
                                                                  {"ecl", 0x3333'3222'3211'3210},
                                                                  {"ecr", 0x3210'2210'1110'0000},
                                                                  {"rc16", 0x3232'1010'3232'1010}});

DataType word_type(Translation& in) {
  const DataType type = in.type();
  if (type.is_float() || type.count > 1) in.refuse();
  return type;
}

/// On 64 bits, by any count.
Register shifted(Writer& out, Opcode op, Register value, Register count, bool is_signed = false) {
  if (is_signed) return out.apply(op, value, out.extreme(false, count, out.constant(63)), {64, true});
  return out.select(out.less(count, out.constant(64)), out.apply(op, value, count), out.constant(0));
}

Register low_mask(Writer& out, Register count) {
  return out.with(Opcode::Subtract, shifted(out, Opcode::ShiftLeft, out.constant(1), count), 1);
}

Register blend(Writer& out, Register mask, Register inside, Register outside) {
  const Register kept = out.apply(Opcode::And, outside, out.with(Opcode::Xor, mask, UINT64_MAX));
  return out.apply(Opcode::Or, kept, out.apply(Opcode::And, inside, mask));
}

Register limited_count(Writer& out, Register count, bool clamps) {
  return clamps ? out.extreme(false, count, out.constant(32)) : out.cut(count, 5);
}

template <Opcode op>
void combine_bits(Translation& in) {
  const DataType type = word_type(in);
  in.expect(3);
  map_elements(in, type, [&](const Registers& x) { return in.out.apply(op, x[0], x[1]); });
}

template <bool is_logical>
void invert_bits(Translation& in) {
  const DataType type = word_type(in);
  in.expect(2);
  map_elements(in, type, [&](const Registers& x) {
    return is_logical ? in.out.with(Opcode::Equal, x[0], 0) : in.out.with(Opcode::Xor, x[0], ones(type.bits));
  });
}

/// The function of the last `inputs.size()` operands whose truth table is `table`.
Register looked_up(Writer& out, std::span<const Register> inputs, std::uint64_t table) {
  if (inputs.empty()) return out.constant(table != 0 ? ones(32) : 0);
  const unsigned half = 1U << (inputs.size() - 1);
  const Register if_clear = looked_up(out, inputs.subspan(1), table & ones(half));
  if (table >> half == (table & ones(half))) return if_clear;
  return blend(out, inputs.front(), looked_up(out, inputs.subspan(1), table >> half), if_clear);
}

void look_up_bits(Translation& in) {
  const std::optional<Opcode> op = in.take(logical_operators);
  in.take("b32");
  in.expect(op ? 6 : 5);
  if (!in[4].is_number()) in.fail(in[4].span, "expected a number");
  const Register value =
      looked_up(in.out, Registers{in.read(1, u32), in.read(2, u32), in.read(3, u32)}, in[4].number & 0xFFU);
  const Register truth = in.out.is_nonzero(value);
  in.write_pair(value, u32, op ? in.out.apply(*op, truth, in.read(5, pred)) : truth);
}

template <Opcode op>
void shift_bits(Translation& in) {
  const DataType type = word_type(in);
  in.expect(3);
  const Register value = in.out.extend(in.read(1, type), type);
  in.write(
      in.out.cut(shifted(in.out, op, value, in.read(2, u32), type.is_signed() && op == Opcode::ShiftRight),
                 type.bits),
      type);
}

void funnel_shift(Translation& in) {
  Writer& out = in.out;
  const bool is_left = in.require(directions);
  const bool clamps = in.require(clamping);
  in.take("b32");
  in.expect(4);
  map_elements(in, u32, [&](const Registers& x) {
    const Register both = out.join({x[0], x[1]}, 32);
    const Register moved =
        out.apply(is_left ? Opcode::ShiftLeft : Opcode::ShiftRight, both, limited_count(out, x[2], clamps));
    return out.piece(moved, is_left ? 1 : 0, 32);
  });
}

/// The low `length` bits of a value of 64, extended.
Register field(Writer& out, Register value, Register length, bool is_signed) {
  if (!is_signed) return out.apply(Opcode::And, value, low_mask(out, length));
  const Register rest =
      out.apply(Opcode::Subtract, out.constant(64), out.extreme(false, length, out.constant(64)));
  return shifted(out, Opcode::ShiftRight, shifted(out, Opcode::ShiftLeft, value, rest), rest, true);
}

void extract_field(Translation& in) {
  Writer& out = in.out;
  const DataType type = word_type(in);
  in.expect(4);
  const Register value = out.extend(in.read(1, type), type);
  const Register moved =
      shifted(out, Opcode::ShiftRight, value, out.cut(in.read(2, u32), 8), type.is_signed());
  in.write(out.cut(field(out, moved, out.cut(in.read(3, u32), 8), type.is_signed()), type.bits), type);
}

void insert_field(Translation& in) {
  Writer& out = in.out;
  const DataType type = word_type(in);
  in.expect(5);
  const Register position = out.cut(in.read(3, u32), 8);
  const Register mask = shifted(out, Opcode::ShiftLeft, low_mask(out, out.cut(in.read(4, u32), 8)), position);
  const Register moved = shifted(out, Opcode::ShiftLeft, in.read(1, type), position);
  in.write(out.cut(blend(out, mask, moved, in.read(2, type)), type.bits), type);
}

void extend_field(Translation& in) {
  const bool clamps = in.require(clamping);
  const DataType type = word_type(in);
  in.expect(3);
  map_elements(in, type, [&](const Registers& x) {
    return field(in.out, x[0], limited_count(in.out, x[1], clamps), type.is_signed());
  });
}

void make_mask(Translation& in) {
  Writer& out = in.out;
  const bool clamps = in.require(clamping);
  in.take("b32");
  in.expect(3);
  map_elements(in, u32, [&](const Registers& x) {
    const Register mask = low_mask(out, limited_count(out, x[1], clamps));
    return out.apply(Opcode::ShiftLeft, mask, limited_count(out, x[0], clamps));
  });
}

void permute_bytes(Translation& in) {
  Writer& out = in.out;
  const std::optional<std::uint64_t> table = in.take(permutations);
  in.take("b32");
  in.expect(4);
  map_elements(in, u32, [&](const Registers& x) {
    const Register both = out.join({x[0], x[1]}, 32);
    const Register selectors = table ? out.apply(Opcode::ShiftRight, out.constant(*table),
                                                 out.with(Opcode::Multiply, out.cut(x[2], 2), 16))
                                     : x[2];
    Registers bytes;
    for (unsigned at = 0; at < 4; ++at) {
      const Register selector = out.piece(selectors, at, 4);
      const Register byte = out.cut(
          out.apply(Opcode::ShiftRight, both, out.with(Opcode::Multiply, out.cut(selector, 3), 8)), 8);
      bytes.push_back(
          out.select(out.piece(selector, 3, 1), out.piece(out.extend(byte, signed_type(8)), 1, 8), byte));
    }
    return out.join(bytes, 8);
  });
}

void count_ones(Translation& in) {
  const DataType type = word_type(in);
  in.expect(2);
  in.write(in.out.apply(Opcode::CountOnes, in.read(1, type)), u32);
}

/// An instruction with one operand, which is given as extended.
void compute_on_word(Translation& in, bool keeps_type, std::uint64_t (*function)(std::uint64_t, DataType)) {
  const DataType type = word_type(in);
  in.expect(2);
  const DataType result = keeps_type ? type : u32;
  const Register value =
      in.out.evaluate([=](Operands x) { return function(x[0], type); }, {in.read(1, type)});
  in.write(in.out.cut(value, result.bits), result);
}

std::uint64_t leading_zeros(std::uint64_t bits, DataType type) { return type.bits - std::bit_width(bits); }

std::uint64_t reversed(std::uint64_t bits, DataType type) {
  std::uint64_t result = 0;
  for (unsigned at = 0; at < type.bits; ++at) result = result << 1U | (bits >> at & 1U);
  return result;
}

template <bool gives_shift>
std::uint64_t highest_bit(std::uint64_t bits, DataType type) {
  if (type.is_signed() && (bits & sign_bit(type)) != 0) bits ^= ones(type.bits);
  if (bits == 0) return UINT64_MAX;
  return gives_shift ? leading_zeros(bits, type) : std::bit_width(bits) - 1;
}

std::uint64_t nth_set_bit(Operands x) {
  const std::int64_t offset = extended(x[2], s32);
  std::int64_t left = std::max<std::int64_t>(std::abs(offset), 1);
  for (std::uint64_t at = x[1]; at<32; at += offset> 0 ? 1 : -1) {
    if ((x[0] >> at & 1U) != 0 && --left == 0) return at;
    if (offset == 0) break;
  }
  return UINT64_MAX;
}

void find_set_bit(Translation& in) {
  in.take("b32");
  in.expect(4);
  map_elements(in, u32, [&](const Registers& x) {
    return in.out.select(in.out.less(x[1], in.out.constant(32)), in.out.evaluate(nth_set_bit, x), unset);
  });
}

constexpr auto bit_instructions = std::to_array<Word<Meaning>>({
    {"and", combine_bits<Opcode::And>},
    {"or", combine_bits<Opcode::Or>},
    {"xor", combine_bits<Opcode::Xor>},
    {"not", invert_bits<false>},
    {"cnot", invert_bits<true>},
    {"lop3", look_up_bits},
    {"shl", shift_bits<Opcode::ShiftLeft>},
    {"shr", shift_bits<Opcode::ShiftRight>},
    {"shf", funnel_shift},
    {"bfe", extract_field},
    {"bfi", insert_field},
    {"szext", extend_field},
    {"bmsk", make_mask},
    {"prmt", permute_bytes},
    {"popc", count_ones},
    {"clz", [](Translation& in) { compute_on_word(in, false, leading_zeros); }},
    {"brev", [](Translation& in) { compute_on_word(in, true, reversed); }},
    {"bfind",
     [](Translation& in) {
       compute_on_word(in, false, in.take("shiftamt") ? highest_bit<true> : highest_bit<false>);
     }},
    {"fns", find_set_bit},
});

}  // namespace

Meaning bit_instruction(std::string_view opcode) {
  return look_up(bit_instructions, opcode).value_or(nullptr);
}

}  // namespace fenceline::ptx
