#include "load/expressions.hpp"

#include <utility>

#include "machine/arithmetic.hpp"

namespace fenceline::load {

using machine::Opcode;
using machine::opcode_of;
using machine::Register;

Register ExpressionLoader::evaluate(const Expr& expression, std::optional<Register> into) {
  machine::Instruction instruction{.type = expression.type};
  const std::vector<Expr>& operands = expression.operands;
  if (expression.op == Op::Constant || expression.op == Op::Register) {
    instruction.a =
        expression.is_constant() ? constant(expression.value) : static_cast<Register>(expression.value);
    if (!into) return instruction.a;
  } else if (expression.op == Op::All || expression.op == Op::Any) {
    instruction.a = connect(expression);
    if (!into) return instruction.a;
  } else {
    instruction.op = expression.op == Op::Select ? Opcode::Select : opcode_of(expression.op);
    instruction.a = evaluate(operands[0]);
    if (operands.size() > 1) instruction.b = evaluate(operands[1]);
    if (operands.size() > 2) instruction.c = evaluate(operands[2]);
  }
  instruction.target = into ? *into : fresh();
  append(instruction);
  return instruction.target;
}

Register ExpressionLoader::connect(const Expr& expression) {
  const bool needs_all = expression.op == Op::All;
  const Register decided = constant(needs_all ? 0 : 1);
  Register result = constant(needs_all ? 1 : 0);
  for (const Expr& operand : expression.operands) {
    const Register test = evaluate(operand);
    const Register so_far = std::exchange(result, fresh());
    append({.op = Opcode::Select,
            .target = result,
            .a = test,
            .b = needs_all ? so_far : decided,
            .c = needs_all ? decided : so_far,
            .other = 1});
  }
  return result;
}

Register ExpressionLoader::evaluate_apart(const Expr& expression, RegisterId overwritten) {
  const bool clashes = expression.op == Op::Register && RegisterId(expression.value) == overwritten;
  return clashes ? evaluate(expression, fresh()) : evaluate(expression);
}

}  // namespace fenceline::load
