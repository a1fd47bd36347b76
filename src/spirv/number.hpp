#pragma once

#include "assemble/builder.hpp"
#include "machine/gpu_program.hpp"

namespace fenceline::spirv {

using assemble::Register;
using assemble::Registers;
using machine::Opcode;

class Emitter;

/// A scalar in a register. Each operation on it emits code, unless its operands are constants. The left
/// operand says how both are read. A comparison gives a number of one bit.
struct Number {
  enum class Kind : std::uint8_t { Unsigned, Signed, Float };

  Emitter* out = nullptr;
  Register id = 0;
  unsigned bits = 32;
  Kind kind = Kind::Unsigned;

  [[nodiscard]] bool is_float() const { return kind == Kind::Float; }
  [[nodiscard]] std::optional<std::uint64_t> known() const;

  /// The same bits, read in another way.
  [[nodiscard]] Number as(Kind other) const { return {out, id, bits, other}; }
  /// The same value, in another width.
  [[nodiscard]] Number resized(unsigned width) const;
  /// Of the same width and kind: these bits; this value; and one that is unset.
  [[nodiscard]] Number pattern(std::uint64_t value) const;
  [[nodiscard]] Number like(double value) const;
  [[nodiscard]] Number unset() const;
  /// Itself, or an unset value where the condition is false.
  [[nodiscard]] Number only_if(const Number& condition) const;
};
using Numbers = std::vector<Number>;

Number operator+(const Number& a, const Number& b);
Number operator-(const Number& a, const Number& b);
Number operator*(const Number& a, const Number& b);
/// Nothing is checked, here or in a shift.
Number operator/(const Number& a, const Number& b);
Number operator%(const Number& a, const Number& b);
Number operator<<(const Number& a, const Number& count);
Number operator>>(const Number& a, const Number& count);
Number operator&(const Number& a, const Number& b);
Number operator|(const Number& a, const Number& b);
Number operator^(const Number& a, const Number& b);
Number operator~(const Number& a);
Number operator-(const Number& a);
Number operator<(const Number& a, const Number& b);
Number equal(const Number& a, const Number& b);
Number select(const Number& condition, const Number& yes, const Number& no);
/// Of floats, a NaN loses.
Number least(const Number& a, const Number& b);
Number greatest(const Number& a, const Number& b);
Number count_ones(const Number& a);
/// The place of the lowest or the highest bit that is 1, or else -1.
Number lowest_one(const Number& a);
Number highest_one(const Number& a);
/// A value of the same width whose low `count` bits are 1. `count` has any size.
Number ones_below(const Number& like, const Number& count);
/// Between an integer and a float. A float that is out of the integer's range gives an unset value.
Number to_float(const Number& integer, unsigned bits);
Number to_integer(const Number& value, unsigned bits, Number::Kind kind);

/// A function of up to three floats of one width.
using RealFunction = double (*)(double, double, double);
Number call_real(std::string_view name, RealFunction function, const Numbers& operands);

/// Writes the one routine of a shader.
class Emitter : public assemble::Builder {
 public:
  Emitter(assemble::Draft& draft, assemble::Body& body, machine::GpuProgram& gpu);

  assemble::BlockId current() { return static_cast<assemble::BlockId>(&block() - body_.blocks.data()); }
  Number number(std::uint64_t value, unsigned bits = 32) { return {this, constant(value), bits}; }

  /// An index into `GpuProgram::functions`. Functions of one name are the same.
  std::size_t function(const std::string& name, machine::GpuProgram::Function function);
  /// The result of that, which has the width and the kind of `like`.
  Number call(std::size_t function, const Numbers& operands, const Number& like);
  Number special(machine::Special which, unsigned axis = 0);
  Registers call(machine::Builtin builtin, Registers arguments, std::size_t results);

  /// Goes on only where the condition holds.
  void require(const Number& condition, FailureKind kind, const std::string& reason);

 private:
  assemble::Draft& draft_;
  assemble::Body& body_;
  machine::GpuProgram& gpu_;
  std::map<std::string, std::size_t> functions_;
  std::map<machine::Builtin, std::size_t> routines_;
};

}  // namespace fenceline::spirv
