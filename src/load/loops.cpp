#include "load/loops.hpp"

#include <algorithm>

namespace fenceline::load {
namespace {

/// Without the casts that lose nothing of a value of `type`.
const Expr& uncast(const Expr& expression, IntType type) {
  const bool is_harmless = expression.op == Op::Cast && expression.type.bits >= type.bits;
  return is_harmless ? uncast(expression.operands[0], type) : expression;
}

bool is_register(const Expr& expression, RegisterId id, IntType type) {
  const Expr& inner = uncast(expression, type);
  return inner.op == Op::Register && RegisterId(inner.value) == id;
}

/// Whether the expression is the register plus or minus a constant that changes it, and that takes thousands
/// of steps to bring an `int` round again.
bool steps(const Expr& expression, RegisterId id, IntType type) {
  const Expr& sum = uncast(expression, type);
  return (sum.op == Op::Add || sum.op == Op::Subtract) && is_register(sum.operands[0], id, type) &&
         sum.operands[1].is_constant() && wrap(sum.operands[1].value, type) % (1 << 20) != 0;
}

bool changes_memory(const Operation& operation) {
  const auto* const update = std::get_if<Update>(&operation);
  return std::holds_alternative<Store>(operation) || std::holds_alternative<Notify>(operation) ||
         (update != nullptr && !update->condition &&
          steps(update->value, update->target, update->access.type));
}

/// Whether the instruction counts a register of the loop's state on, which nothing else in the loop writes.
/// A counter that can wrap around soon is not taken for one.
bool counts(const Body& body, const Loop& loop, std::size_t at) {
  const auto* const assign = std::get_if<Assign>(&body.code[at].operation);
  if (assign == nullptr || std::ranges::count(loop.live, assign->target) == 0 ||
      assign->value.type.bits < int_type.bits || !steps(assign->value, assign->target, int_type))
    return false;
  return std::count_if(body.code.begin() + loop.header, body.code.begin() + loop.end,
                       [&](const Instruction& other) { return defines(other.operation, assign->target); }) ==
         1;
}

/// Whether some way leads from the header back to it, past no instruction for which `bars` is true.
template <typename Bars>
bool has_way_round(const Body& body, const Loop& loop, const Bars& bars) {
  std::vector<bool> is_seen(loop.end - loop.header);
  for (std::vector<std::size_t> todo = {loop.header}; !todo.empty();) {
    const std::size_t at = todo.back();
    todo.pop_back();
    if (!loop.contains(at) || is_seen[at - loop.header] || bars(at)) continue;
    is_seen[at - loop.header] = true;
    for (const std::size_t next : successors(body, at)) {
      if (next == loop.header) return true;
      todo.push_back(next);
    }
  }
  return false;
}

}  // namespace

machine::Loop describe_loop(const Body& body, const Loop& loop) {
  machine::Loop result;
  for (const auto& [id, type] : loop.changed) result.state.push_back(static_cast<machine::Register>(id));
  result.can_repeat = has_way_round(body, loop, [&](std::size_t at) { return counts(body, loop, at); });
  result.can_idle = has_way_round(body, loop, [&](std::size_t at) {
    return changes_memory(body.code[at].operation) || counts(body, loop, at);
  });
  return result;
}

std::optional<Op> commuting_operator(const Update& update) {
  const IntType type = update.access.type;
  const Expr& value = uncast(update.value, type);
  const Op op = value.op == Op::Subtract ? Op::Add : value.op;
  if (update.condition || (op != Op::Add && op != Op::BitAnd && op != Op::BitOr && op != Op::BitXor) ||
      value.type.bits < type.bits || !is_register(value.operands[0], update.target, type))
    return std::nullopt;
  bool uses_old_twice = false;
  value.operands[1].for_each_register([&](RegisterId id) { uses_old_twice |= id == update.target; });
  return uses_old_twice ? std::nullopt : std::optional(op);
}

}  // namespace fenceline::load
