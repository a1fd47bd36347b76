// A register holds each value sign- or zero-extended to 64 bits. So only an instruction whose result may wrap
// needs a type.

#include "translate/cells.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "translate/spelling.hpp"

namespace fenceline::columns {
namespace {

bool is_truth_value(const Expr& expr) {
  return expr.type == bool_type || expr.op == Op::Equal || expr.op == Op::Less;
}

/// Without the casts that change no value.
const Expr& bare(const Expr& expr) {
  if (expr.op != Op::Cast) return expr;
  const Expr& inner = bare(expr.operands[0]);
  const IntType from = is_truth_value(inner) ? bool_type : inner.type;
  const IntType to = expr.type;
  const bool fits = from == to || to.bits == 64 || (from.bits < to.bits && (to.is_signed || !from.is_signed));
  return fits ? inner : expr;
}

}  // namespace

const std::string& Cells::name(RegisterId id, std::string_view wanted) {
  std::string& known = names_[id];
  if (known.empty()) known = wanted.empty() ? pool_.take_register() : pool_.take(wanted);
  return known;
}

void Cells::add(std::string mnemonic, std::vector<std::string> operands) {
  entries_.push_back({std::move(mnemonic), std::move(operands)});
}

void Cells::add_result(std::string mnemonic, std::vector<std::string> operands) {
  entries_.push_back({std::move(mnemonic), std::move(operands), true});
}

std::string Cells::finish(Entry entry, const std::string& target) {
  entry.operands.insert(entry.operands.begin(), target.empty() ? temporary() : target);
  add_result(std::move(entry.mnemonic), std::move(entry.operands));
  return entries_.back().operands[0];
}

std::string Cells::operand(const Expr& expr, Span span) {
  const Expr& value = bare(expr);
  if (value.is_constant()) return std::to_string(value.value);
  return value.op == Op::Register ? name(RegisterId(value.value)) : finish(instruction_for(value, span));
}

Cells::Comparison Cells::comparison(const Expr& expr, bool negated, Span span) {
  const Expr& test = bare(expr);
  if (test.op == Op::Not) return comparison(test.operands[0], !negated, span);
  if (test.op != Op::Equal && test.op != Op::Less) return {negated ? "eq" : "ne", {operand(test, span), "0"}};
  std::string relation = test.op == Op::Equal ? (negated ? "ne" : "eq") : (negated ? "ge" : "lt");
  if (test.op == Op::Less && test.type == IntType{64, false}) relation += ".u64";
  return {relation, {operand(test.operands[0], span), operand(test.operands[1], span)}};
}

Cells::Entry Cells::arithmetic(const Expr& expr, Span span) {
  // In the order of `Op`.
  constexpr std::array names = {"add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr"};
  const bool is_bitwise = expr.op >= Op::BitAnd && expr.op <= Op::BitXor;
  const std::string mnemonic = names.at(static_cast<int>(expr.op) - static_cast<int>(Op::Add)) +
                               (is_bitwise ? "" : type_suffix(expr.type));
  Expr right = expr.operands[1];
  if (expr.op >= Op::ShiftLeft)
    right = Expr::make(Op::BitAnd, long_type, right, Expr::constant(expr.type.bits - 1));
  Entry entry{mnemonic, {operand(expr.operands[0], span), operand(right, span)}};
  const bool divides = expr.op == Op::Divide || expr.op == Op::Remainder;
  if (!divides || (right.is_constant() && right.value != 0)) return entry;
  // The instruction asserts that it does not divide by zero. The expression gives 0.
  const std::string divisor = entry.operands[1];
  entry.operands[1] = finish({"selp", {divisor, "1", divisor}});
  return {"selp", {finish(entry), "0", divisor}};
}

Cells::Entry Cells::instruction_for(const Expr& expr, Span span) {
  const std::vector<Expr>& parts = expr.operands;
  const auto set_predicate = [&](const Expr& test) {
    const Comparison compared = comparison(test, false, span);
    return Entry{"setp." + compared.relation, compared.operands};
  };
  const auto truth = [&](const Expr& part) {
    return is_truth_value(part) ? operand(part, span) : finish(set_predicate(part));
  };
  switch (expr.op) {
    case Op::Constant:
    case Op::Register:
      return {"mov", {operand(expr, span)}};
    case Op::Cast:
      return {"mov" + type_suffix(expr.type), {operand(parts[0], span)}};
    case Op::CountOnes:
      refuse(program_, span, "a count of bits");
    case Op::Not:
    case Op::Equal:
    case Op::Less:
      return set_predicate(expr);
    case Op::Select:
      return {"selp", {operand(parts[1], span), operand(parts[2], span), operand(parts[0], span)}};
    case Op::All:
    case Op::Any: {
      Entry entry{"mov", {truth(parts[0])}};
      for (std::size_t i = 1; i < parts.size(); ++i)
        entry = {expr.op == Op::All ? "and" : "or",
                 {i == 1 ? entry.operands[0] : finish(entry), truth(parts[i])}};
      return entry;
    }
    default:
      return arithmetic(expr, span);
  }
}

void Cells::assign(const Assign& assign, const std::vector<bool>& live, Span span) {
  const Expr& value = bare(assign.value);
  const bool moves_last_result = value.op == Op::Register && !live[value.value] && !entries_.empty() &&
                                 entries_.back().has_result &&
                                 entries_.back().operands[0] == name(RegisterId(value.value));
  if (moves_last_result) {
    entries_.back().operands[0] = name(assign.target);
  } else {
    Entry entry = instruction_for(value, span);
    finish(std::move(entry), name(assign.target));
  }
}

void Cells::branch(const Expr& condition, const std::string& label, Span span) {
  if (condition.is_constant()) return add("goto", {label});
  Comparison compared = comparison(condition, false, span);
  compared.operands.push_back(label);
  add("b" + compared.relation, compared.operands);
}

bool Cells::writes(const std::string& name) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.has_result && entry.operands[0] == name; });
}

std::vector<std::string> Cells::text() const {
  std::vector<std::string> cells;
  cells.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    cells.push_back(fmt::format("{}{}{}", entry.mnemonic, entry.operands.empty() ? "" : " ",
                                fmt::join(entry.operands, ", ")));
  }
  return cells;
}

}  // namespace fenceline::columns
