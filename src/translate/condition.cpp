#include "translate/condition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "translate/names.hpp"

namespace fenceline::columns {
namespace {

class ConditionWriter {
 public:
  ConditionWriter(const Program& program, const std::vector<std::string>& names, const ConditionStyle& style)
      : program_(program), names_(names), style_(style) {}

  [[nodiscard]] std::string text(const Expr& expr) const {
    if (expr.is_constant()) {
      const std::string name = style_.name_of_address ? style_.name_of_address(expr) : "";
      return name.empty() ? std::to_string(expr.value) : name;
    }
    if (expr.op == Op::Register) return names_[expr.value];
    // A condition computes on whole numbers, so its casts only widen.
    if (expr.op == Op::Cast) return text(expr.operands[0]);
    if (expr.op == Op::Not) return fmt::format("~({})", text(expr.operands[0]));
    const bool needs_sign = expr.op == Op::Less || expr.op == Op::Divide || expr.op == Op::Remainder;
    if (needs_sign && expr.type == IntType{64, false})
      refuse(program_, program_.condition.span, "a condition that orders or divides unsigned 64-bit values");
    // In the order of `Op`.
    const std::array symbols = {" + ", " - ",  " * ",  " / ",         " % ", " & ",   " | ",
                                " ^ ", " << ", " >> ", style_.equals, " < ", " /\\ ", " \\/ "};
    std::vector<std::string> parts;
    parts.reserve(expr.operands.size());
    for (const Expr& operand : expr.operands) parts.push_back(part(operand, expr.op >= Op::All));
    const bool compares = expr.op == Op::Equal || expr.op == Op::Less;
    if (style_.names_are_addresses && compares && is_location(expr.operands[1]))
      parts[1] = fmt::format("[{}]", parts[1]);
    const char* const symbol = symbols.at(static_cast<int>(expr.op) - static_cast<int>(Op::Add));
    return fmt::format("{}", fmt::join(parts, symbol));
  }

 private:
  [[nodiscard]] bool is_location(const Expr& expr) const {
    if (expr.op == Op::Cast) return is_location(expr.operands[0]);
    return expr.op == Op::Register && !program_.condition.observed[expr.value].thread;
  }

  [[nodiscard]] std::string part(const Expr& expr, bool of_connective) const {
    if (expr.op == Op::Cast) return part(expr.operands[0], of_connective);
    const bool is_bare = expr.operands.empty() || (of_connective && expr.op < Op::All);
    return is_bare ? text(expr) : fmt::format("({})", text(expr));
  }

  const Program& program_;
  const std::vector<std::string>& names_;
  const ConditionStyle& style_;
};

}  // namespace

std::string write_condition(const Program& program, const std::vector<std::string>& names,
                            const ConditionStyle& style) {
  const Condition& condition = program.condition;
  const ConditionWriter writer(program, names, style);
  std::set<std::size_t> named;
  condition.proposition.for_each_register([&](RegisterId id) { named.insert(id); });
  std::vector<std::string> others;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (condition.observed[i].listed && !named.contains(i)) others.push_back(names[i]);
  }
  std::string text;
  if (!others.empty()) text += fmt::format("locations [{}]\n", fmt::join(others, "; "));
  if (!condition.filter.is_constant() || condition.filter.value == 0)
    text += fmt::format("filter ({})\n", writer.text(condition.filter));
  if (condition.span.end == 0) return text;
  const char* const quantifier = condition.quantifier == Quantifier::Forall   ? "forall"
                                 : condition.quantifier == Quantifier::Exists ? "exists"
                                                                              : "~exists";
  return text + fmt::format("{} ({})\n", quantifier, writer.text(condition.proposition));
}

}  // namespace fenceline::columns
