// A function that returns `false` on one path and sets a result on another is common:
//
//     for (;;) { if (empty) return false; v = load(); if (claim()) return true; }   ...   if (pop(v)) use(v);
//
// Liveness finds `v` live at the loop's header, by way of `return false` and then `use(v)`. Each retry with
// another `v` would then be no idle iteration. Following the flags that are set on the way shows that there
// is no such path.

#include <algorithm>
#include <map>
#include <set>

#include "lower/flow.hpp"

namespace fenceline {
namespace {

/// The registers that are known to hold 0 or 1.
using Flags = std::map<std::size_t, Value>;

std::optional<Value> value_of(const Expr& expression, const Flags& flags) {
  if (expression.op == Op::Constant) return expression.value;
  if (expression.op == Op::Register) {
    const auto known = flags.find(expression.value);
    return known == flags.end() ? std::nullopt : std::optional(known->second);
  }
  Expr folded{expression.op, expression.type};
  for (const Expr& operand : expression.operands) {
    const std::optional<Value> value = value_of(operand, flags);
    if (!value) return std::nullopt;
    folded.operands.push_back({Op::Constant, operand.type, *value});
  }
  return folded.evaluate({});
}

void follow(const Operation& operation, Flags& flags) {
  const auto* const assign = std::get_if<Assign>(&operation);
  const Value value = assign != nullptr ? value_of(assign->value, flags).value_or(-1) : -1;
  std::erase_if(flags, [&](const auto& flag) { return defines(operation, RegisterId(flag.first)); });
  if (value == 0 || value == 1) flags[assign->target] = value;
}

}  // namespace

bool is_dead_at(const Body& body, std::size_t start, RegisterId id, bool is_observed) {
  constexpr std::size_t most_visits = 400;
  std::set<std::pair<std::size_t, Flags>> seen;
  for (std::vector<std::pair<std::size_t, Flags>> todo = {{start, {}}}; !todo.empty();) {
    auto [at, flags] = std::move(todo.back());
    todo.pop_back();
    if (!seen.emplace(at, flags).second) continue;
    if (seen.size() > most_visits || (at == body.code.size() && is_observed)) return false;
    if (at == body.code.size()) continue;
    const Operation& operation = body.code[at].operation;
    if (std::ranges::count(uses(operation), id) > 0) return false;
    if (defines(operation, id)) continue;
    const auto* const jump = std::get_if<Jump>(&operation);
    const std::optional<Value> jumps = jump != nullptr ? value_of(jump->condition, flags) : 0;
    follow(operation, flags);
    if (jumps != 0) todo.emplace_back(jump->target, jump->target <= at ? Flags() : flags);
    if (jumps.value_or(0) == 0) todo.emplace_back(at + 1, std::move(flags));
  }
  return true;
}

}  // namespace fenceline
