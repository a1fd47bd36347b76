#include "program/expression.hpp"

#include <algorithm>

namespace fenceline {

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
