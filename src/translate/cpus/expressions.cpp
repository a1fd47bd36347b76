#include "translate/cpus/expressions.hpp"

namespace fenceline::cpus {
namespace {

bool is_wide(IntType type) { return type.bits == 64; }

bool is_test(const Expr& expression) {
  return expression.op == Op::Not || (expression.op >= Op::Equal && expression.op <= Op::Any);
}

}  // namespace

Register ExpressionWriter::convert(Register source, IntType from, IntType to, std::optional<Register> into) {
  if (is_wide(from) == is_wide(to)) return source;
  const Register target = target_or_temporary(into);
  is_wide(to) ? out_.widen(target, source, from.is_signed) : out_.narrow(target, source);
  return target;
}

Operand ExpressionWriter::operand(const Expr& expression, IntType holder, std::optional<Register> into) {
  if (expression.is_constant() && !locations_.is_address(expression))
    return {.constant = wrap(expression.value, is_wide(holder) ? long_type : int_type)};
  return {convert(evaluate(expression, into), allocation_.holder(expression), holder, into)};
}

Register ExpressionWriter::held(const Expr& expression, IntType holder) {
  return out_.in_register(operand(expression, holder), is_wide(holder));
}

Register ExpressionWriter::compute(Op op, IntType type, Register left, Operand right,
                                   std::optional<Register> into) {
  const Register target = target_or_temporary(into);
  const auto bits = static_cast<std::uint64_t>(right.constant);
  if (!right.held && op == Op::Subtract)
    return compute(Op::Add, type, left, {.constant = apply(op, {type.bits, true}, 0, right.constant)},
                   target);
  if (!right.held && op == Op::Multiply && bits > 1 && std::has_single_bit(bits))
    return compute(Op::ShiftLeft, type, left, {.constant = std::countr_zero(bits)}, target);
  const bool changes_nothing =
      !right.held && (op == Op::Multiply ? bits == 1 : op >= Op::ShiftLeft && bits == 0);
  if (changes_nothing) {
    out_.move(target, {left}, is_wide(type));
  } else if (op == Op::Remainder) {
    const Register quotient = compute(Op::Divide, type, left, right, {});
    return compute(Op::Subtract, type, left, {compute(Op::Multiply, type, quotient, right, {})}, target);
  } else if (!out_.compute(op, type, target, left, right)) {
    columns::refuse(program_, span, "this arithmetic", "herd7 has no such instruction for this CPU");
  }
  return target;
}

/// Wraps a value of 32 bits to a narrower type.
Register ExpressionWriter::cut(Register value, IntType type, std::optional<Register> into) {
  if (type.bits >= 32) return value;
  const Value sign = Value{1} << (type.bits - 1);
  const Register low = compute(Op::BitAnd, int_type, value, {.constant = 2 * sign - 1}, into);
  if (!type.is_signed) return low;
  compute(Op::BitXor, int_type, low, {.constant = sign}, low);
  return compute(Op::Subtract, int_type, low, {.constant = sign}, low);
}

Register ExpressionWriter::arithmetic(const Expr& expression, std::optional<Register> into) {
  const IntType holder = holder_of(expression.type);
  const Op op = expression.op;
  const bool commutes = op == Op::Add || op == Op::Multiply || (op >= Op::BitAnd && op <= Op::BitXor);
  const bool swaps = commutes && expression.operands[0].is_constant();
  const Register left = held(expression.operands[swaps ? 1 : 0], holder);
  const Operand right = operand(expression.operands[swaps ? 0 : 1], holder);
  const Register result =
      compute(op, expression.type.bits < 32 ? int_type : expression.type, left, right, into);
  return cut(result, expression.type, result);
}

ExpressionWriter::Comparison ExpressionWriter::comparison(const Expr& condition, bool is_negated) {
  if (condition.op == Op::Not) return comparison(condition.operands[0], !is_negated);
  if (condition.op != Op::Equal && condition.op != Op::Less) {
    const IntType holder = allocation_.holder(condition);
    return {is_negated ? Relation::Equal : Relation::Unequal, is_wide(holder), held(condition, holder), {}};
  }
  const IntType type = condition.type;
  const IntType holder = holder_of(type);
  Comparison result{is_negated ? Relation::Unequal : Relation::Equal, is_wide(holder),
                    held(condition.operands[0], holder), operand(condition.operands[1], holder)};
  if (condition.op == Op::Equal) return result;
  result.relation = is_negated ? Relation::NotLess : Relation::Less;
  if (type.is_signed || type.bits < 32) return result;
  // With their top bits flipped, unsigned values are in signed order.
  const Operand top{.constant = is_wide(type) ? INT64_MIN : INT32_MIN};
  result.left = compute(Op::BitXor, type, result.left, top, {});
  result.right = result.right.held ? Operand{compute(Op::BitXor, type, *result.right.held, top, {})}
                                   : Operand{.constant = result.right.constant ^ top.constant};
  return result;
}

void ExpressionWriter::branch_if(const Expr& condition, const std::string& label) {
  if (condition.is_constant()) return out_.jump(label);
  const Comparison test = comparison(condition, false);
  out_.branch(test.relation, test.is_wide, test.left, test.right, label);
}

Register ExpressionWriter::truth(const Expr& condition, std::optional<Register> into) {
  if (condition.op != Op::All && condition.op != Op::Any) {
    const Comparison test = comparison(condition, false);
    const Register target = target_or_temporary(into);
    out_.compare(test.relation, test.is_wide, target, test.left, test.right);
    return target;
  }
  const Register all = truth(condition.operands[0], into);
  for (const Expr& part : std::span(condition.operands).subspan(1)) {
    const Register first_free = out_.temporary();
    compute(condition.op == Op::All ? Op::BitAnd : Op::BitOr, int_type, all, {truth(part, first_free)}, all);
    if (out_.has_enough_registers()) out_.free_from(first_free);
  }
  return all;
}

/// Of an expression that is no mere number, as its own holder holds it.
Register ExpressionWriter::evaluate(const Expr& expression, std::optional<Register> into) {
  const IntType holder = allocation_.holder(expression);
  const std::vector<Expr>& parts = expression.operands;
  if (is_test(expression)) return truth(expression, into);
  switch (expression.op) {
    case Op::Constant: {
      const Value start = locations_.start_of(expression.value);
      const Register base = allocation_.addresses.at(start);
      const Operand offset{.constant = expression.value - start};
      return offset.constant == 0 ? base : compute(Op::Add, long_type, base, offset, into);
    }
    case Op::Register:
      return allocation_.registers[expression.value];
    case Op::Cast: {
      const Register value = out_.in_register(operand(parts[0], holder, into), is_wide(holder));
      const bool fits = is_test(parts[0]) || parts[0].type == expression.type || parts[0].type == bool_type;
      return fits ? value : cut(value, expression.type, into);
    }
    case Op::CountOnes:
      columns::refuse(program_, span, "a count of bits");
    case Op::Select: {
      const IntType of_test = allocation_.holder(parts[0]);
      const Register test = held(parts[0], of_test);
      const Operand if_true = operand(parts[1], holder);
      const Operand if_false = operand(parts[2], holder);
      const Register target = target_or_temporary(into);
      out_.select(target, is_wide(holder), test, is_wide(of_test), if_true, if_false);
      return target;
    }
    default:
      return arithmetic(expression, into);
  }
}

}  // namespace fenceline::cpus
