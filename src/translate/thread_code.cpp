// Only an expression with no unknown register is folded, so every dependency on a read stays, even a false
// one such as `r - r`.

#include "translate/thread_code.hpp"

namespace fenceline::columns {
namespace {

using Known = std::vector<std::optional<Value>>;

void fold(Expr& expr, const Known& known) {
  if (expr.op == Op::Register) {
    if (const std::optional<Value>& value = known[expr.value]) expr = {Op::Constant, expr.type, *value};
  } else if (!expr.is_constant()) {
    for (Expr& operand : expr.operands) fold(operand, known);
    expr = Expr::make(expr.op, expr.type, std::move(expr.operands));
  }
}

/// The operation with constants folded in. `known` becomes what is known after it.
Operation run_on(Operation operation, Known& known) {
  if (auto* const update = std::get_if<Update>(&operation)) {
    fold(update->access.address, known);
    known[update->target].reset();
  }
  for_each_expression(operation, [&](Expr& expr) { fold(expr, known); });
  for (const RegisterId target : targets_of(operation)) known[target].reset();
  if (const auto* const assign = std::get_if<Assign>(&operation); assign && assign->value.is_constant())
    known[assign->target] = assign->value.value;
  return operation;
}

std::vector<std::size_t> next_places(const Operation& operation, std::size_t at, bool keeps_branches) {
  const auto* const jump = std::get_if<Jump>(&operation);
  if (jump == nullptr) return {at + 1};
  if (keeps_branches || !jump->condition.is_constant()) return {at + 1, jump->target};
  return {jump->condition.value != 0 ? jump->target : at + 1};
}

/// Whether that has changed `into`.
bool merge_into(std::optional<Known>& into, const Known& known) {
  if (!into) {
    into = known;
    return true;
  }
  bool changed = false;
  for (std::size_t id = 0; id < known.size(); ++id) {
    if (!(*into)[id] || (*into)[id] == known[id]) continue;
    (*into)[id].reset();
    changed = true;
  }
  return changed;
}

std::vector<std::optional<Operation>> propagate(const Body& body, const Known& initial, bool keeps_branches) {
  std::vector<std::optional<Operation>> operations(body.code.size());
  std::vector<std::optional<Known>> before(body.code.size() + 1);
  before[0] = initial;
  for (std::set<std::size_t> open = {0}; !open.empty();) {
    const std::size_t at = open.extract(open.begin()).value();
    if (at == body.code.size()) continue;
    Known known = before[at].value();
    const Operation& folded = operations[at].emplace(run_on(body.code[at].operation, known));
    for (const std::size_t next : next_places(folded, at, keeps_branches)) {
      if (merge_into(before[next], known)) open.insert(next);
    }
  }
  return operations;
}

bool has_no_effect(const Operation& operation, const std::vector<bool>& live_after) {
  return std::visit(
      Overloaded{
          [&](const Assign& assign) { return !live_after[assign.target]; },
          [&](const Choose& choose) { return !live_after[choose.target]; },
          [](const Assert& check) { return check.condition.is_constant() && check.condition.value != 0; },
          [](const Jump& jump) { return jump.condition.is_constant() && jump.condition.value == 0; },
          [](const auto&) { return false; }},
      operation);
}

std::vector<bool> live_before(Operation& operation, std::size_t at, const ThreadCode& code,
                              bool keeps_branches) {
  std::vector<bool> live(code.live[at].size());
  for (const std::size_t next : next_places(operation, at, keeps_branches)) {
    for (std::size_t id = 0; id < live.size(); ++id) live[id] = live[id] || code.live[next][id];
  }
  if (has_no_effect(operation, live)) return live;
  for (const RegisterId target : targets_of(operation)) live[target] = false;
  for_each_expression(
      operation, [&](const Expr& expr) { expr.for_each_register([&](RegisterId id) { live[id] = true; }); });
  if (const auto* const update = std::get_if<Update>(&operation)) live[update->target] = false;
  return live;
}

}  // namespace

bool mentions(const Expr& expr, RegisterId id) {
  bool found = false;
  expr.for_each_register([&](RegisterId other) { found = found || other == id; });
  return found;
}

std::size_t ThreadCode::landing(std::size_t at) const {
  while (at < operations.size() && !operations[at]) ++at;
  return at;
}

bool ThreadCode::goes_straight_on(const Jump& jump, std::size_t at) const {
  return jump.condition.is_constant() && landing(jump.target) == landing(at + 1);
}

std::set<std::size_t> ThreadCode::jump_targets() const {
  std::set<std::size_t> targets;
  for (std::size_t at = 0; at < operations.size(); ++at) {
    const std::optional<Operation>& operation = operations[at];
    const auto* const jump = operation ? std::get_if<Jump>(&*operation) : nullptr;
    if (jump != nullptr && !goes_straight_on(*jump, at)) targets.insert(landing(jump->target));
  }
  return targets;
}

ThreadCode specialise(const Body& body, const Known& initial, const std::vector<RegisterId>& observed,
                      bool keeps_branches) {
  ThreadCode code{propagate(body, initial, keeps_branches),
                  std::vector(body.code.size() + 1, std::vector<bool>(body.registers))};
  for (const RegisterId id : observed) code.live.back()[id] = true;
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t at = body.code.size(); at-- > 0;) {
      std::optional<Operation>& operation = code.operations[at];
      if (!operation) continue;
      std::vector<bool> live = live_before(*operation, at, code, keeps_branches);
      changed = changed || live != code.live[at];
      code.live[at] = std::move(live);
    }
  }
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    std::optional<Operation>& operation = code.operations[at];
    if (operation && has_no_effect(*operation, code.live[at + 1])) operation.reset();
  }
  return code;
}

}  // namespace fenceline::columns
