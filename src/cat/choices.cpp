// herd7 runs the rest of a model once for each value that a `with` offers. Here the name stands for a
// relation that the engines choose anyway, and an axiom keeps that choice among those on offer.

#include <fmt/format.h>

#include <algorithm>

#include "cat/compiler.hpp"
#include "cat/membership.hpp"

namespace fenceline::cat {
namespace {

/// Whether the set can have an event of this kind: a read, a write or a fence.
bool may_have(const Model& model, NodeId set, Tag kind) {
  const auto has = [&](Tag tag) {
    if (tag == kind) return Truth::Yes;
    const bool is_of_writes = tag == Tag::Initial || tag == Tag::LockWrite || tag == Tag::Unlock;
    const bool is_a_kind = tag == Tag::Read || tag == Tag::Write || tag == Tag::Fence;
    return is_a_kind || (is_of_writes && kind != Tag::Write) ? Truth::No : Truth::Maybe;
  };
  return is_member(model, set, has) != Truth::No;
}

bool may_overlap(const Model& model, NodeId first, NodeId second) {
  return std::ranges::any_of(std::array{Tag::Read, Tag::Write, Tag::Fence}, [&](Tag kind) {
    return may_have(model, first, kind) && may_have(model, second, kind);
  });
}

}  // namespace

Environment Compiler::choose(const Statement& with, Context context) {
  using enum Meaning::Type;
  const Place place{context.source, with.expression.span};
  const Meaning options = expander_.expand(with.expression, context);
  expander_.step(place, model_.nodes.size() / 10);
  Meaning chosen{Relation};
  if (options.type == Orders || options.type == OrdersByLocation) {
    chosen.node = choose_order(with, options, place);
  } else if (options.type == Sources) {
    chosen.node = choose_sources(with, options, place);
  } else if (options.is_nothing()) {
    forbid(with, "toid", {{Set, nodes_.tag(fenceline::Tag::Any)}}, place);
  } else if (options.type == Collection && expander_.members(options).size() == 1) {
    chosen = expander_.members(options).front();
  } else {
    throw place.error(
        "'with' is supported only over generate_cos, generate_orders, linearisations, and a 'cross' of "
        "these");
  }
  return expander_.define(with.name, chosen, context.environment);
}

void Compiler::forbid(const Statement& with, std::string_view function, std::vector<Meaning> arguments,
                      Place place) {
  const Meaning argument = arguments.size() == 1 ? arguments.front() : expander_.tuple(std::move(arguments));
  model_.axioms.push_back({.name = fmt::format("choice-of-{}", with.name),
                           .node = expander_.call(expander_.standard(function, place), argument, place).node,
                           .file = place.source->name(),
                           .line = place.source->line(with.span),
                           .text = place.source->flat_text(with.span)});
}

/// An order of the writes to each location that is called `co`, or else the first that ends in the final
/// ones.
bool Compiler::is_coherence(const Statement& with, const Meaning& orders, Place place) {
  if (orders.type != Meaning::Type::OrdersByLocation || may_have(model_, orders.set, Tag::Read) ||
      may_have(model_, orders.set, Tag::Fence))
    return false;
  if (with.name == "co") return true;
  const NodeId least = expander_.standard("co0", place).node;
  return !draft_.generates_coherence && model_.reachable({orders.node})[least];
}

NodeId Compiler::choose_order(const Statement& with, const Meaning& orders, Place place) {
  using enum Node::Kind;
  if (orders.set == NodeBuilder::empty()) return NodeBuilder::empty();
  const bool is_by_location = orders.type == Meaning::Type::OrdersByLocation;
  NodeId pairs = nodes_.make(Product, orders.set, orders.set);
  if (is_by_location) pairs = nodes_.make(Intersection, pairs, model_.node_of(fenceline::Base::SameLocation));
  const auto relation = [](NodeId node) { return Meaning{Meaning::Type::Relation, node}; };

  if (is_coherence(with, orders, place)) {
    draft_.generates_coherence = true;
    const bool has_all_writes = orders.set == nodes_.tag(fenceline::Tag::Write);
    const NodeId all = model_.node_of(fenceline::Base::Coherence);
    const NodeId order = has_all_writes ? all : nodes_.make(Intersection, all, pairs);
    if (orders.node != expander_.standard("co0", place).node)
      forbid(with, "left-out", {relation(order), relation(pairs), relation(orders.node)}, place);
    if (!has_all_writes && model_.vocabulary == Vocabulary::C)
      forbid(with, "unseen-out-of-place", {{Meaning::Type::Set, orders.set}}, place);
    return order;
  }

  if (!first_foreign_name({orders.set})) {
    for (const ChosenOrder& earlier : model_.orders) {
      if (may_overlap(model_, earlier.members, orders.set))
        throw place.error("a second order of the same kinds of events, besides co, is not supported");
    }
    model_.orders.push_back({orders.set, is_by_location});
    // An explanation shows only what has a name.
    model_.nodes[model_.node_of(fenceline::Base::FenceOrder)].name =
        model_.orders.size() == 1 ? with.name : "order";
  }
  // On a GPU the fence order has its own meaning.
  const NodeId chosen = is_of_gpu(model_.vocabulary) ? expander_.use_foreign("linearisations", place)
                                                     : model_.node_of(fenceline::Base::FenceOrder);
  const NodeId order = nodes_.make(Intersection, chosen, pairs);
  forbid(with, "left-out", {relation(order), relation(pairs), relation(orders.node)}, place);
  forbid(with, "not-total", {relation(order), relation(pairs)}, place);
  return order;
}

/// herd7 gives no source to a read of a spinlock, and leaves the choice to the model.
NodeId Compiler::choose_sources(const Statement& with, const Meaning& sources, Place place) {
  const auto has = [](Tag tag) {
    return tag == Tag::LockFail || tag == Tag::ReadLocked ? Truth::No : Truth::Maybe;
  };
  if (is_member(model_, sources.set, has) != Truth::No)
    throw place.error(
        "choosing a source for each event is supported only for the reads of a spinlock: LF, RL and RU");
  const NodeId actual = nodes_.make(Node::Kind::Sequence, model_.node_of(Base::ReadsFrom), sources.set);
  forbid(with, "outside", {{Meaning::Type::Relation, actual}, {Meaning::Type::Relation, sources.node}},
         place);
  return actual;
}

}  // namespace fenceline::cat
