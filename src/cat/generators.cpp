// The functions that cannot be written in cat. Most build up what a `with` chooses from: see `Meaning::Type`.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cat/expander.hpp"

namespace fenceline::cat {

using Type = Meaning::Type;

void Expander::define_primitives() {
  for (const std::string_view name :
       {"domain", "range", "classes-loc", "linearisations", "cross", "map", "tag2events", "fail"})
    builtins_ = define(name, {.type = Type::Primitive, .name = name}, builtins_);
}

Meaning Expander::call_primitive(const Meaning& callee, const Meaning& argument, Place place) {
  if (callee.name == "linearisations") return linearisations(argument, place);
  if (callee.name == "cross") return cross(argument, place);
  if (callee.name == "tag2events") return events_with(argument, place);
  if (callee.name == "fail") {
    if (attempts_ > 0) throw UnknownName{};
    throw place.error("the model calls 'fail'");
  }
  if (callee.name == "map") {
    if (!members(callee).empty()) return map(members(callee).front(), argument, place);
    return {.type = Type::Primitive, .list = tuple({argument}).list, .name = callee.name};
  }
  if (callee.name == "classes-loc") {
    unify(Type::Set, argument.type, place);
    return {.type = Type::Parts, .set = argument.node};
  }
  unify(Type::Relation, argument.type, place);
  return {Type::Set,
          nodes_.make(callee.name == "domain" ? Node::Kind::Domain : Node::Kind::Range, argument.node)};
}

Meaning Expander::map(const Meaning& function, const Meaning& over, Place place) {
  if (over.type == Type::Collection || (over.type == Type::Either && over.is_nothing())) {
    std::vector<Meaning> results;
    for (const Meaning& element : members(over)) results.push_back(call(function, element, place));
    return collection(std::move(results), place);
  }
  struct Rule {
    Type whole;
    Type member;
    Type image;
    Type result;
  };
  static constexpr auto rules = std::to_array<Rule>({
      {Type::Parts, Type::Part, Type::OrdersOfPart, Type::OrdersOfEachPart},
      {Type::Set, Type::Event, Type::Edges, Type::EdgesOfEachEvent},
      {Type::Either, Type::Event, Type::Edges, Type::EdgesOfEachEvent},
      {Type::Column, Type::Pair, Type::Edge, Type::Edges},
  });
  const auto* const rule = std::ranges::find(rules, over.type, &Rule::whole);
  const NodeId set = over.is_node() ? over.node : over.set;
  Meaning image = rule == rules.end() ? Meaning() : call(function, {rule->member, over.node, set}, place);
  if (rule == rules.end() || image.type != rule->image || image.set != set) {
    throw place.error(
        "'map' over this is supported only to give the linearisations of each part of a partition, or the "
        "possible sources of each event");
  }
  image.type = rule->result;
  return image;
}

Meaning Expander::linearisations(const Meaning& argument, Place place) {
  if (argument.type != Type::Tuple || members(argument).size() != 2)
    throw place.error("'linearisations' takes a set and a relation");
  const Meaning& events = members(argument)[0];
  const Meaning& order = members(argument)[1];
  unify(Type::Relation, order.type, place);
  if (events.type == Type::Part) return {Type::OrdersOfPart, order.node, events.set};
  unify(Type::Set, events.type, place);
  return {Type::Orders, order.node, events.node};
}

Meaning Expander::cross(const Meaning& argument, Place place) {
  if (argument.type == Type::OrdersOfEachPart) return {Type::OrdersByLocation, argument.node, argument.set};
  if (argument.type == Type::EdgesOfEachEvent) return {Type::Sources, argument.node, argument.set};
  std::vector<Meaning> unions = {{Type::Relation}};
  for (const Meaning& options : elements(argument, place)) {
    std::vector<Meaning> longer;
    for (const Meaning& option : elements(options, place)) {
      unify(Type::Relation, option.type, place);
      for (const Meaning& rest : unions) {
        longer.push_back({Type::Relation, nodes_.make(Node::Kind::Union, rest.node, option.node)});
        step(place);
      }
    }
    unions = std::move(longer);
  }
  return collection(std::move(unions), place);
}

/// The events that carry `'acquire` are `Acquire`, and those that carry `'acq_rel` are `ACQ_REL`.
Meaning Expander::events_with(const Meaning& tag, Place place) {
  if (tag.type != Type::Tag) throw place.mismatch("a tag", tag.type);
  std::string name(tag.name);
  const auto capitalise = [](char& c) { c = static_cast<char>(std::toupper(static_cast<unsigned char>(c))); };
  capitalise(name[0]);
  if (model_.vocabulary != Vocabulary::Linux) std::ranges::for_each(name, capitalise);
  const std::string& kept = spellings_.emplace_back(std::move(name));
  if (find(kept, prelude_) == nullptr && !is_in_another_library(kept)) {
    if (attempts_ > 0) throw UnknownName{};
    return {Type::Set, use_foreign(kept, place)};
  }
  return standard(kept, place);
}

Meaning Expander::join_columns(Node::Kind kind, const Meaning& left, const Meaning& right, Place place) {
  const auto is_column = [](const Meaning& one) { return one.type == Type::Column; };
  if (kind == Node::Kind::Product && right.type == Type::Singleton) {
    unify(Type::Set, left.type, place);
    return {Type::Column, nodes_.make(kind, left.node, right.set), right.set};
  }
  const bool are_alike = is_column(left) && is_column(right) && left.set == right.set;
  const bool narrows_left = is_column(left) && right.is_node() && right.type != Type::Set;
  const bool narrows_right = is_column(right) && left.is_node() && left.type != Type::Set;
  const bool is_still_a_column = kind == Node::Kind::Union        ? are_alike
                                 : kind == Node::Kind::Difference ? are_alike || narrows_left
                                 : kind == Node::Kind::Intersection
                                     ? are_alike || narrows_left || narrows_right
                                     : kind == Node::Kind::Sequence && narrows_right;
  if (!is_still_a_column)
    throw place.error(
        "a single event e is supported only in 'S * {e}', and in what narrows or joins such relations");
  return {Type::Column, nodes_.make(kind, left.node, right.node), is_column(left) ? left.set : right.set};
}

}  // namespace fenceline::cat
