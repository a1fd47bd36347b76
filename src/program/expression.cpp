#include "program/expression.hpp"

#include <fenceline/error.hpp>

#include <algorithm>
#include <bit>

namespace fenceline {
namespace {

using Bits = std::uint64_t;

Value divide(Op op, IntType type, Value left, Value right) {
  if (right == 0) return 0;
  if (!type.is_signed)
    return static_cast<Value>(op == Op::Divide ? Bits(left) / Bits(right) : Bits(left) % Bits(right));
  if (right == -1) return op == Op::Divide ? static_cast<Value>(-Bits(left)) : 0;
  return op == Op::Divide ? left / right : left % right;
}

Bits compute(Op op, IntType type, Value left, Value right) {
  const auto a = static_cast<Bits>(left);
  const auto b = static_cast<Bits>(right);
  const Bits shift = b & (type.bits - 1U);
  switch (op) {
    case Op::Cast:
      return a;
    case Op::CountOnes:
      return std::popcount(static_cast<Bits>(wrap(left, {type.bits, false})));
    case Op::Add:
      return a + b;
    case Op::Subtract:
      return a - b;
    case Op::Multiply:
      return a * b;
    case Op::Divide:
    case Op::Remainder:
      return divide(op, type, left, right);
    case Op::BitAnd:
      return a & b;
    case Op::BitOr:
      return a | b;
    case Op::BitXor:
      return a ^ b;
    case Op::ShiftLeft:
      return a << shift;
    case Op::ShiftRight:
      return type.is_signed ? static_cast<Bits>(left >> shift) : a >> shift;
    default:
      throw InternalError("not an arithmetic operator");
  }
}

}  // namespace

Value apply(Op op, IntType type, Value left, Value right) {
  switch (op) {
    case Op::Not:
      return static_cast<Value>(left == 0);
    case Op::Equal:
      return static_cast<Value>(left == right);
    case Op::Less:
      return static_cast<Value>(type.is_signed ? left < right : Bits(left) < Bits(right));
    default:
      return wrap(static_cast<Value>(compute(op, type, left, right)), type);
  }
}

Expr Expr::constant(Value value, IntType type) { return {Op::Constant, type, wrap(value, type)}; }

Expr Expr::of(RegisterId id, IntType type) { return {Op::Register, type, static_cast<Value>(id)}; }

Expr Expr::make(Op op, IntType type, Expr operand) {
  std::vector<Expr> operands;
  operands.push_back(std::move(operand));
  return make(op, type, std::move(operands));
}

Expr Expr::make(Op op, IntType type, Expr left, Expr right) {
  std::vector<Expr> operands;
  operands.reserve(2);
  operands.push_back(std::move(left));
  operands.push_back(std::move(right));
  return make(op, type, std::move(operands));
}

Expr Expr::make(Op op, IntType type, std::vector<Expr> operands) {
  Expr result{op, type, 0, std::move(operands)};
  if (std::ranges::all_of(result.operands, &Expr::is_constant))
    return {Op::Constant, type, result.evaluate({})};
  return result;
}

Value Expr::evaluate(std::span<const Value> registers) const {
  const auto is_true = [&](const Expr& operand) { return operand.evaluate(registers) != 0; };
  switch (op) {
    case Op::Constant:
      return value;
    case Op::Register:
      return registers[value];
    case Op::All:
      return static_cast<Value>(std::ranges::all_of(operands, is_true));
    case Op::Any:
      return static_cast<Value>(std::ranges::any_of(operands, is_true));
    case Op::Select:
      return operands[is_true(operands[0]) ? 1 : 2].evaluate(registers);
    default:
      return apply(op, type, operands[0].evaluate(registers),
                   operands.size() > 1 ? operands[1].evaluate(registers) : 0);
  }
}

}  // namespace fenceline
