// Registers hold values zero-extended, so a signed operator has casts around it. The machine has no floats of
// 16 bits. They are computed in 32, which have more than twice the digits, so rounding twice does no harm.

#include "spirv/number.hpp"

#include <fmt/format.h>

#include <cmath>

#include "spirv/literals.hpp"

namespace fenceline::spirv {
namespace {

using assemble::mask_of;
using assemble::unsigned_of;
using Bits = std::span<const std::uint64_t>;

IntType int_type_of(const Number& a) {
  return {static_cast<std::uint8_t>(a.bits), a.kind == Number::Kind::Signed};
}

Register extended(const Number& a) {
  return a.kind == Number::Kind::Signed ? a.out->apply(Opcode::Cast, a.id, 0, int_type_of(a)) : a.id;
}

Number on_bits(Opcode op, const Number& a, const Number& b) {
  return {a.out, a.out->apply(op, a.id, b.id, unsigned_of(a.bits)), a.bits, a.kind};
}

/// An operator for which the sign matters.
Number on_values(Opcode op, const Number& a, const Number& b) {
  if (a.kind != Number::Kind::Signed) return on_bits(op, a, b);
  const Register left = extended(a);
  const Register result = a.out->apply(op, left, extended(b.as(a.kind)), int_type_of(a));
  return {a.out, a.out->cut(result, a.bits), a.bits, a.kind};
}

Number on_floats(Opcode op, const Number& a, const Number& b) {
  const unsigned bits = std::max(a.bits, 32U);
  const Register left = a.resized(bits).id;
  const Register right = Number{a.out, b.id, a.bits, a.kind}.resized(bits).id;
  const Register id =
      a.out->compute({.op = op, .type = unsigned_of(bits), .a = left, .b = right, .other = bits});
  if (op == Opcode::FloatEqual || op == Opcode::FloatLess) return {a.out, id, 1};
  return Number{a.out, id, bits, a.kind}.resized(a.bits);
}

Number truth_of(const Number& result) { return {result.out, result.id, 1}; }

}  // namespace

std::optional<std::uint64_t> Number::known() const { return out->value_of(id); }

Number Number::pattern(std::uint64_t value) const {
  return {out, out->constant(value & mask_of(bits)), bits, kind};
}

Number Number::like(double value) const {
  return pattern(is_float() ? encode(value, bits) : static_cast<std::int64_t>(value));
}

Number Number::unset() const { return {out, out->cut(assemble::Constants::unset, bits), bits, kind}; }

Number Number::only_if(const Number& condition) const {
  return condition.known().value_or(0) != 0 ? *this : select(condition, *this, unset());
}

Number Number::resized(unsigned width) const {
  if (width == bits) return *this;
  if (!is_float())
    return {out, width > bits && kind == Kind::Unsigned ? id : out->cut(extended(*this), width), width, kind};
  const std::size_t convert =
      out->function(fmt::format("float {} to {}", bits, width),
                    [from = bits, width](Bits x) { return encode(decode(x[0], from), width); });
  return out->call(convert, {*this}, {out, id, width, kind});
}

Number operator+(const Number& a, const Number& b) {
  return a.is_float() ? on_floats(Opcode::FloatAdd, a, b) : on_bits(Opcode::Add, a, b);
}
Number operator-(const Number& a, const Number& b) {
  return a.is_float() ? on_floats(Opcode::FloatSubtract, a, b) : on_bits(Opcode::Subtract, a, b);
}
Number operator*(const Number& a, const Number& b) {
  return a.is_float() ? on_floats(Opcode::FloatMultiply, a, b) : on_bits(Opcode::Multiply, a, b);
}
Number operator/(const Number& a, const Number& b) {
  return a.is_float() ? on_floats(Opcode::FloatDivide, a, b) : on_values(Opcode::Divide, a, b);
}
Number operator%(const Number& a, const Number& b) { return on_values(Opcode::Remainder, a, b); }
Number operator<<(const Number& a, const Number& count) {
  return on_bits(Opcode::ShiftLeft, a, count.as(Number::Kind::Unsigned).resized(a.bits));
}
Number operator>>(const Number& a, const Number& count) {
  return on_values(Opcode::ShiftRight, a, count.as(Number::Kind::Unsigned).resized(a.bits));
}
Number operator&(const Number& a, const Number& b) { return on_bits(Opcode::And, a, b); }
Number operator|(const Number& a, const Number& b) { return on_bits(Opcode::Or, a, b); }
Number operator^(const Number& a, const Number& b) { return on_bits(Opcode::Xor, a, b); }
Number operator~(const Number& a) { return a ^ a.pattern(UINT64_MAX); }
Number operator-(const Number& a) { return a.is_float() ? a ^ a.like(-0.0) : a.like(0) - a; }

Number operator<(const Number& a, const Number& b) {
  if (a.is_float()) return on_floats(Opcode::FloatLess, a, b);
  const Register left = extended(a);
  return {a.out, a.out->apply(Opcode::Less, left, extended(b.as(a.kind)), int_type_of(a)), 1};
}

Number equal(const Number& a, const Number& b) {
  return a.is_float() ? on_floats(Opcode::FloatEqual, a, b) : truth_of(on_bits(Opcode::Equal, a, b));
}

Number select(const Number& condition, const Number& yes, const Number& no) {
  return {yes.out, yes.out->select(condition.id, yes.id, no.id), yes.bits, yes.kind};
}

Number least(const Number& a, const Number& b) {
  return select(a.is_float() ? (b < a) | ~equal(a, a) : b < a, b.as(a.kind), a);
}
Number greatest(const Number& a, const Number& b) {
  return select(a.is_float() ? (a < b) | ~equal(a, a) : a < b, b.as(a.kind), a);
}

Number count_ones(const Number& a) { return on_bits(Opcode::CountOnes, a, a); }

Number lowest_one(const Number& a) {
  return select(equal(a, a.like(0)), a.like(-1), count_ones(~a & (a - a.like(1))));
}

Number highest_one(const Number& a) {
  Number smeared = a.as(Number::Kind::Unsigned);
  for (unsigned distance = 1; distance < a.bits; distance *= 2)
    smeared = smeared | smeared >> a.like(distance);
  return count_ones(smeared) - a.like(1);
}

Number ones_below(const Number& like, const Number& count) {
  const Number whole = count.as(Number::Kind::Unsigned);
  return select(whole < whole.like(like.bits), (like.like(1) << count) - like.like(1), like.like(-1));
}

Number to_float(const Number& integer, unsigned bits) {
  const unsigned wide = bits == 16 ? 64 : bits;
  const Register id = integer.out->compute(
      {.op = Opcode::IntegerToFloat, .type = int_type_of(integer), .a = extended(integer), .other = wide});
  return Number{integer.out, id, wide, Number::Kind::Float}.resized(bits);
}

Number to_integer(const Number& value, unsigned bits, Number::Kind kind) {
  const Number wide = value.resized(std::max(value.bits, 32U));
  Number result{value.out, 0, bits, kind};
  const Register whole = value.out->compute(
      {.op = Opcode::FloatToInteger, .type = int_type_of(result), .a = wide.id, .other = wide.bits});
  result.id = value.out->cut(whole, bits);
  const bool is_signed = kind == Number::Kind::Signed;
  const double end = std::ldexp(1, static_cast<int>(bits) - (is_signed ? 1 : 0));
  const double start = is_signed ? -end : 0;
  // `start - 1` may round to `start`.
  const Number is_above = (wide.like(start - 1) < wide) | equal(wide, wide.like(start));
  return result.only_if(is_above & (wide < wide.like(end)));
}

Number call_real(std::string_view name, RealFunction function, const Numbers& operands) {
  const Number& first = operands.at(0);
  const auto on_patterns = [function, bits = first.bits](Bits x) {
    const auto operand = [&](std::size_t index) { return index < x.size() ? decode(x[index], bits) : 0; };
    return encode(function(operand(0), operand(1), operand(2)), bits);
  };
  return first.out->call(first.out->function(fmt::format("{} {}", name, first.bits), on_patterns), operands,
                         first);
}

Emitter::Emitter(assemble::Draft& draft, assemble::Body& body, machine::GpuProgram& gpu)
    : Builder(draft, body), draft_(draft), body_(body), gpu_(gpu) {}

std::size_t Emitter::function(const std::string& name, machine::GpuProgram::Function function) {
  const auto [entry, is_new] = functions_.try_emplace(name, gpu_.functions.size());
  if (is_new) gpu_.functions.push_back(std::move(function));
  return entry->second;
}

Number Emitter::call(std::size_t function, const Numbers& operands, const Number& like) {
  Registers arguments = {constant(function)};
  std::vector<std::uint64_t> values;
  for (const Number& operand : operands) {
    arguments.push_back(operand.id);
    if (const std::optional<std::uint64_t> value = operand.known()) values.push_back(*value);
  }
  if (values.size() == operands.size()) return like.pattern(gpu_.functions[function](values));
  return {this, call(machine::Builtin::Compute, std::move(arguments), 1)[0], like.bits, like.kind};
}

Number Emitter::special(machine::Special which, unsigned axis) {
  const Registers results =
      call(machine::Builtin::Special, {constant(static_cast<std::uint64_t>(which)), constant(axis)}, 1);
  block().steps.back().gives_set_values = true;
  return {this, results[0], which == machine::Special::OwnSharedMemory ? 64U : 32U};
}

Registers Emitter::call(machine::Builtin builtin, Registers arguments, std::size_t results) {
  std::vector<machine::Routine>& routines = draft_.image.routines;
  const auto [entry, is_new] = routines_.try_emplace(builtin, routines.size());
  if (is_new) routines.push_back({.symbol = machine::symbol_of(builtin)});
  assemble::Step& step =
      emit({.op = Opcode::Call, .a = constant(machine::address_of_routine(entry->second))});
  step.arguments = std::move(arguments);
  while (step.results.size() < results) step.results.push_back(fresh());
  return step.results;
}

void Emitter::require(const Number& condition, FailureKind kind, const std::string& reason) {
  if (condition.known().value_or(0) != 0) return;
  const assemble::BlockId fails = add_block();
  const assemble::BlockId holds = add_block();
  branch(condition.id, 0, fails, holds);
  enter(fails);
  fail(kind, reason);
  enter(holds);
}

}  // namespace fenceline::spirv
