// Tags, tuples and sets of values are the same in every execution, so what a model does with them is done
// while it is read.

#include <fmt/format.h>

#include <algorithm>

#include "cat/expander.hpp"

namespace fenceline::cat {

using Type = Meaning::Type;

Meaning Expander::listed(Type type, std::vector<Meaning> parts) {
  const auto [found, is_new] = list_numbers_.try_emplace(std::move(parts), lists_.size());
  if (is_new) lists_.push_back(&found->first);
  return {.type = type, .list = found->second};
}

Meaning Expander::collection(std::vector<Meaning> parts, Place place) {
  step(place, parts.size());
  if (parts.empty()) return {};
  if (parts.size() == 1 && parts[0].type == Type::Event)
    return {.type = Type::Singleton, .set = parts[0].set};
  if (parts.size() == 1 && parts[0].type == Type::Pair) return {Type::Edge, parts[0].node, parts[0].set};
  for (const Meaning& part : parts) {
    if (part.type > Type::Collection)
      throw place.mismatch("a value that is known when the model is read", part.type);
  }
  std::sort(parts.begin(), parts.end());
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return listed(Type::Collection, std::move(parts));
}

const std::vector<Meaning>& Expander::elements(const Meaning& value, Place place) const {
  if (value.type == Type::Collection || value.is_nothing()) return members(value);
  if (!value.is_node()) throw place.mismatch("a set of values", value.type);
  throw place.error(
      "going through events or pairs one by one is not supported: use set and relation operators");
}

std::size_t Expander::arm_for(const Meaning& value, const std::vector<std::string>& patterns, Place place) {
  if (value.type != Type::Tag) throw place.mismatch("a tag", value.type);
  const auto found = std::ranges::find_if(
      patterns, [&](const std::string& pattern) { return pattern == value.name || pattern == wildcard; });
  if (found == patterns.end()) throw place.error(fmt::format("no arm takes the tag '{}", value.name));
  return found - patterns.begin();
}

Meaning Expander::expand_tag(const Expression& tag, Context context) const {
  if (tags_.contains(tag.name)) return {.type = Type::Tag, .name = tag.name};
  if (attempts_ > 0) throw UnknownName{};
  throw context.source->error(tag.span, fmt::format("no 'enum' has the tag '{}", tag.name));
}

Meaning Expander::match_tag(const Expression& match, Context context) {
  const Expression& subject = match.operands[0];
  const std::size_t arm = arm_for(expand(subject, context), match.parameters, {context.source, subject.span});
  return expand(match.operands[1 + arm], context);
}

/// `(a, b)`, `{a, b}` or `a ++ b ++ rest`.
Meaning Expander::expand_list(const Expression& expression, Context context) {
  std::vector<Meaning> parts;
  for (const Expression& operand : expression.operands) parts.push_back(expand(operand, context));
  if (expression.kind == Expression::Kind::Tuple) return tuple(std::move(parts));
  if (expression.kind == Expression::Kind::Add) {
    const std::vector<Meaning>& rest =
        elements(parts.back(), {context.source, expression.operands.back().span});
    parts.pop_back();
    parts.insert(parts.end(), rest.begin(), rest.end());
  }
  return collection(std::move(parts), {context.source, expression.span});
}

Meaning Expander::match_collection(const Expression& match, Context context) {
  const Place place{context.source, match.operands[0].span};
  const std::vector<Meaning>& all = elements(expand(match.operands[0], context), place);
  if (all.empty()) return expand(match.operands[1], context);
  const Environment with_first = define(match.parameters[0], all.front(), context.environment);
  const Meaning rest = collection({all.begin() + 1, all.end()}, place);
  return expand(match.operands[2], {context.source, define(match.parameters[1], rest, with_first)});
}

Meaning Expander::join_collections(Node::Kind kind, const Meaning& left, const Meaning& right, Place place) {
  for (const Meaning& side : {left, right}) {
    if (side.is_node() && !side.is_nothing())
      throw place.error("a set of values and a set of events do not go together");
  }
  std::vector<Meaning> parts = elements(left, place);
  const std::vector<Meaning>& others = elements(right, place);
  step(place, parts.size() + others.size());
  if (kind == Node::Kind::Union) {
    parts.insert(parts.end(), others.begin(), others.end());
    return collection(std::move(parts), place);
  }
  // Whether two relations are equal depends on the execution.
  const auto is_tag = [](const Meaning& one) { return one.type == Type::Tag; };
  if (!std::ranges::all_of(parts, is_tag) || !std::ranges::all_of(others, is_tag))
    throw place.error("comparing sets of values is supported only for sets of tags");
  std::erase_if(parts, [&](const Meaning& part) {
    return std::binary_search(others.begin(), others.end(), part) == (kind == Node::Kind::Difference);
  });
  return collection(std::move(parts), place);
}

Meaning Expander::expand_if(const Expression& choice, Context context) {
  const Expression& test = choice.operands[0];
  const auto arm = [&](bool holds) { return expand(choice.operands[holds ? 1 : 2], context); };
  if (test.kind < Expression::Kind::Equal) return arm(test_variant(test));

  const Place place{context.source, test.span};
  Meaning left = expand(test.operands[0], context);
  const Meaning right = expand(test.operands[1], context);
  if (left.type == Type::Tag && right.type == Type::Tag) return arm(left == right);
  if (test.kind == Expression::Kind::Member) left = collection({left}, place);
  const bool is_equality = test.kind == Expression::Kind::Equal;
  if (!left.is_node() || !right.is_node()) {
    const auto is_within = [&](const Meaning& part, const Meaning& whole) {
      return join_collections(Node::Kind::Difference, part, whole, place).is_nothing();
    };
    return arm(is_within(left, right) && (!is_equality || is_within(right, left)));
  }

  using enum Node::Kind;
  unify(left.type, right.type, place);
  NodeId difference = nodes_.make(Difference, left.node, right.node);
  if (is_equality)
    difference = nodes_.make(Union, difference, nodes_.make(Difference, right.node, left.node));
  if (difference == NodeBuilder::empty()) return arm(true);
  // Which arm applies depends on the execution. Each is kept whole, or emptied.
  const NodeId if_false = all_if_any(difference);
  const NodeId if_true = nodes_.make(Difference, nodes_.tag(Tag::Any), if_false);
  const Meaning first = arm(true);
  const Meaning second = arm(false);
  const Type type = unify(unify(Type::Either, first.type, {context.source, choice.operands[1].span}),
                          second.type, {context.source, choice.operands[2].span});
  return {type, nodes_.make(Union, nodes_.make(Sequence, first.node, if_true),
                            nodes_.make(Sequence, second.node, if_false))};
}

}  // namespace fenceline::cat
