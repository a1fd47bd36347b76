#include "parse/clike/translate/context.hpp"

#include <algorithm>

#include "support/limits.hpp"

namespace fenceline::parse::clike {

Override<int> descend(Context& context, Span span) {
  // Calls, statements and expressions each have their own limit. This one keeps their product off the stack.
  constexpr int most_levels = 8 * limits::nesting;
  if (context.depth >= most_levels) {
    context.fail(span, "with calls inlined, this is nested deeper than the limit of {} levels in all",
                 most_levels);
  }
  if (++context.nodes > limits::inlined_nodes) {
    context.fail(span,
                 "with calls inlined, the test is larger than the limit of {} expressions and statements",
                 limits::inlined_nodes);
  }
  return {context.depth, context.depth + 1};
}

std::unique_ptr<Unit> build_unit(Context& context, std::span<const Coordinates> threads,
                                 const std::function<void()>& translate) {
  while (true) {
    auto unit = std::make_unique<Unit>(*context.program.source);
    unit->threads = threads;
    const Override current(context.unit, unit.get());
    translate();
    if (!unit->must_repeat) return unit;
  }
}

Expr per_thread(Context& context, IntType type, Span span,
                const std::function<Value(const Coordinates&)>& value) {
  Unit& unit = *context.unit;
  if (unit.threads.empty()) context.fail(span, "this differs between threads, so it is not a constant");
  std::vector<Value> values(unit.threads.size());
  std::ranges::transform(unit.threads, values.begin(), value);
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return Expr::constant(values[0], type);
  const auto [entry, is_new] = unit.initial.try_emplace(std::move(values));
  if (is_new) entry->second = unit.code.add_registers();
  return Expr::of(entry->second, type);
}

}  // namespace fenceline::parse::clike
