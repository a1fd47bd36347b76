#include "translate/refusals.hpp"

#include "parse/parse.hpp"

namespace fenceline::columns {

void check_length(const Program& program, const Body& body) {
  // Of its instructions times its registers, which is the size of the tables that `specialise` keeps.
  constexpr std::size_t largest_thread = 20'000'000;
  if (body.code.size() * body.registers > largest_thread)
    refuse(program, body.code.back().origin.span, "a thread of this length");
}

void check_sequence(const Program& program, const Body& body, const ThreadCode& code, std::size_t at,
                    bool may_order_loads) {
  const auto is_event = [](const std::optional<Operation>& one) {
    return one && (is_visible(*one) || std::holds_alternative<Fence>(*one));
  };
  const auto relaxed_load = [](const std::optional<Operation>& one) {
    const auto* const load = one ? std::get_if<Load>(&*one) : nullptr;
    return load != nullptr && load->access.mode.order <= Order::Relaxed ? load : nullptr;
  };
  for (const std::size_t other : body.code[at].unsequenced) {
    if (!is_event(code.operations[other]) || !is_event(code.operations[at])) continue;
    const Load* const first = relaxed_load(code.operations[other]);
    const Load* const second = relaxed_load(code.operations[at]);
    if (!may_order_loads || first == nullptr || second == nullptr || !first->access.address.is_constant() ||
        !second->access.address.is_constant() || first->access.address.value == second->access.address.value)
      refuse(program, body.code[at].origin.span, "accesses in no fixed order",
             "give each a statement of its own");
  }
}

const Expr& expected_by(const Program& program, const Update& update, const Expr& condition, Span span) {
  const bool is_plain =
      condition.op == Op::Equal && condition.operands[0] == Expr::of(update.target, update.access.type) &&
      !mentions(condition.operands[1], update.target) && !mentions(update.value, update.target);
  if (!is_plain) refuse(program, span, "this compare-exchange");
  return condition.operands[1];
}

void refuse_operation(const Program& program, const Instruction& instruction) {
  const Operation& operation = instruction.operation;
  const Span span = instruction.origin.span;
  if (const auto* const assertion = std::get_if<Assert>(&operation))
    refuse(program, span, "code that some executions may not support", assertion->reason);
  if (std::holds_alternative<Wait>(operation)) refuse(program, span, "a wait that sleeps", "spin on a load");
  if (std::holds_alternative<Notify>(operation)) refuse(program, span, "a notification");
  if (std::holds_alternative<Lifetime>(operation))
    refuse(program, span, "a local variable whose address is taken");
  if (std::get<Choose>(operation).kind == Choose::Kind::Either)
    refuse(program, span, "calls in no fixed order", "give each a statement of its own");
  refuse(program, span, "a value that the program does not determine");
}

std::shared_ptr<const Program> read_back(const Program& program, std::string text) {
  try {
    return std::make_shared<const Program>(
        parse::parse_test(std::make_shared<const Source>("<translated>", std::move(text)), {"<translated>"}));
  } catch (const Error& error) {
    throw NotExpressible(
        Error("this test cannot be translated: " + error.message(), {program.source->name()}));
  }
}

}  // namespace fenceline::columns
