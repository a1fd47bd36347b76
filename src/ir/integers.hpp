#pragma once

#include "assemble/builder.hpp"

namespace fenceline::ir {

using assemble::Registers;
using machine::Opcode;
using machine::Register;

/// The bits of a scalar, 64 to a register, with the lowest first. The unused bits of the last are 0.
struct Number {
  Registers words;
  unsigned bits = 0;

  [[nodiscard]] Register low() const { return words.front(); }
  /// How many bits that word has.
  [[nodiscard]] unsigned bits_in(std::size_t word) const { return std::min<unsigned>(bits - 64 * word, 64); }
};

inline Number truth(Register bit) { return {{bit}, 1}; }

/// Emits arithmetic on integers of any width. The operands of an operator are equally wide.
class Integers {
 public:
  explicit Integers(assemble::Builder& out) : out_(out) {}

  Number constant(std::uint64_t value, unsigned bits);
  Number all_ones(unsigned bits);
  /// Only its highest bit is 1.
  Number least_signed(unsigned bits) { return shift_left(constant(1, bits), bits - 1); }

  Number resize(const Number& number, unsigned bits, bool is_signed = false);
  Number slice(const Number& number, unsigned first, unsigned bits) {
    return resize(shift_right(number, first), bits);
  }
  /// One number of all their bits, with the first lowest; and back.
  Number join(const std::vector<Number>& parts);
  std::vector<Number> split(const Number& whole, unsigned bits);

  /// `And`, `Or` or `Xor`.
  Number bitwise(Opcode op, const Number& a, const Number& b);
  Number invert(const Number& a) { return bitwise(Opcode::Xor, a, all_ones(a.bits)); }
  Number add(const Number& a, const Number& b) { return add_or_subtract(Opcode::Add, a, b); }
  Number subtract(const Number& a, const Number& b) { return add_or_subtract(Opcode::Subtract, a, b); }
  Number multiply(const Number& a, const Number& b);
  /// `Divide` or `Remainder`, of at most 64 bits.
  Number divide(Opcode op, const Number& a, const Number& b, bool is_signed);

  Number shift_left(const Number& a, unsigned count);
  Number shift_right(const Number& a, unsigned count, bool is_signed = false);
  /// `ShiftLeft` or `ShiftRight`, by a count that is less than the width.
  Number shift(Opcode op, const Number& a, const Number& count, bool is_signed = false);
  Number count_ones(const Number& a);

  Register equal(const Number& a, const Number& b);
  Register is_zero(const Number& a) { return equal(a, constant(0, a.bits)); }
  Register less(const Number& a, const Number& b, bool is_signed = false);
  Register is_negative(const Number& a) { return slice(a, a.bits - 1, 1).low(); }
  Register negate(Register bit) { return out_.apply(Opcode::Xor, bit, out_.constant(1)); }
  Number select(Register condition, const Number& yes, const Number& no);

 private:
  /// A word whose upper bits are copies of its sign.
  Register extend_sign(Register word, unsigned bits);
  /// An operator on one word.
  Register wrapped(Opcode op, Register a, Register b, unsigned bits);
  Number add_or_subtract(Opcode op, const Number& a, const Number& b);
  /// Of words whose last may have more bits than it should.
  Number trimmed(Registers words, unsigned bits);

  assemble::Builder& out_;
};

}  // namespace fenceline::ir
