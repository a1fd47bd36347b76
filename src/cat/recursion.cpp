// A monotone recursion has a least solution, which the engines work out. herd7 also takes others: it runs
// through the definitions in order until none grows. That has a meaning if what carries over from one round
// to the next can only grow, as in `matched = matched | ...`. Such a recursion is written out round by round.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cat/expander.hpp"
#include "support/limits.hpp"

namespace fenceline::cat {
namespace {

bool is_named(const Expression& expression, std::string_view name) {
  return expression.kind == Expression::Kind::Name && expression.name == name;
}

/// Whether it has the form `x = x | ...`.
bool accumulates(const Binding& binding) {
  return binding.value.kind == Expression::Kind::Union &&
         std::ranges::any_of(binding.value.operands,
                             [&](const Expression& part) { return is_named(part, binding.name); });
}

bool mentions(const Expression& expression, const std::set<std::string_view>& names) {
  return (expression.kind == Expression::Kind::Name && names.contains(expression.name)) ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& part) { return mentions(part, names); }) ||
         std::ranges::any_of(expression.bindings,
                             [&](const Binding& part) { return mentions(part.value, names); });
}

/// Whether some definitions accumulate, and only those carry over from one round to the next.
bool can_be_written_out(const std::vector<Binding>& bindings) {
  std::set<std::string_view> later;
  return std::ranges::any_of(bindings, accumulates) &&
         std::all_of(bindings.rbegin(), bindings.rend(), [&](const Binding& binding) {
           if (!accumulates(binding)) later.insert(binding.name);
           return binding.value.kind != Expression::Kind::Function && !mentions(binding.value, later);
         });
}

}  // namespace

Error Expander::not_monotone(NodeId node) const {
  const auto [binding, source] = recursive_.at(node);
  return source->error(
      binding->value.span,
      fmt::format("the recursion of '{}' is not monotone: it depends on itself through '~' or the "
                  "right side of '\\', so it has no least solution",
                  binding->name));
}

/// The definitions of `let` are those of `definitions_` from `first` on.
void Expander::expand_bodies(const Expression& let, std::size_t first, Context context) {
  const auto is_function = [&](std::size_t i) {
    return let.bindings[i].value.kind == Expression::Kind::Function;
  };
  // Functions come first, since their bodies are not expanded until they are called.
  for (std::size_t i = 0; i < let.bindings.size(); ++i) {
    if (is_function(i)) definitions_[first + i].meaning = expand(let.bindings[i].value, context);
  }
  // What `~x` means depends on whether `x` is a set, so the last pass must start with every type known.
  for (bool has_learned = true; std::exchange(has_learned, false);) {
    for (std::size_t i = 0; i < let.bindings.size(); ++i) {
      if (is_function(i)) continue;
      const Expression& value = let.bindings[i].value;
      const Meaning body = expand(value, context);
      Meaning& defined = definitions_[first + i].meaning;
      const Meaning::Type type = unify(defined.type, body.type, {context.source, value.span});
      has_learned = std::exchange(defined.type, type) != type || has_learned;
      model_.nodes[defined.node].left = body.node;
    }
  }
}

Environment Expander::bind_recursive(const Expression& let, Context context) {
  const Context outer = context;
  const std::size_t first = definitions_.size();
  const NodeId first_node(model_.nodes.size());
  for (const Binding& binding : let.bindings) {
    if (binding.name.empty() || binding.name == wildcard)
      throw context.source->error(binding.value.span, "a recursive definition has one name");
    const NodeId node = binding.value.kind == Expression::Kind::Function ? NodeId() : nodes_.recursive();
    recursive_[node] = {&binding, context.source};
    context.environment = define(binding.name, {Meaning::Type::Either, node}, context.environment);
  }
  expand_bodies(let, first, context);
  // A recursion that has no least solution and cannot be written out is refused if it is still there at the
  // end.
  if (!can_be_written_out(let.bindings) || !nodes_.first_without_least_solution(first_node))
    return context.environment;
  Context start = outer;
  for (std::size_t i = 0; i < let.bindings.size(); ++i) {
    const Definition& given_up = definitions_[first + i];
    model_.nodes[given_up.meaning.node].left = NodeBuilder::empty();
    start.environment = define(given_up.name, {given_up.meaning.type}, start.environment);
  }
  return unroll(let, start);
}

Environment Expander::unroll(const Expression& let, Context context) {
  Unrolled result{std::ranges::find_if(let.bindings, accumulates)->name, {context.source, let.span}};
  Environment last = nullptr;
  for (int round = 0; round <= limits::cat_rounds; ++round) {
    last = context.environment;
    for (const Binding& binding : let.bindings)
      context.environment = define(binding.name, expand(binding.value, context), context.environment);
  }
  // The last round is run only to see that it adds nothing, and to bring the other definitions up to date.
  for (const Binding& binding : let.bindings) {
    const NodeId value = find(binding.name, context.environment)->meaning.node;
    result.results.push_back(value);
    if (!accumulates(binding)) continue;
    const NodeId added = nodes_.make(Node::Kind::Difference, value, find(binding.name, last)->meaning.node);
    result.growth = nodes_.make(Node::Kind::Union, result.growth, added);
  }
  unrolled_.push_back(std::move(result));
  return context.environment;
}

}  // namespace fenceline::cat
