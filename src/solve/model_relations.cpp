#include "solve/model_relations.hpp"

#include <algorithm>

#include "cat/membership.hpp"
#include "solve/bounds/bounds.hpp"

namespace fenceline::solve {
namespace {

void add_chosen_order(const graph::EventGraph& graph, const cat::Model& model, const cat::ChosenOrder& order,
                      graph::Relations& relations) {
  BitMatrix members(graph.events.size());
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    graph.terms.spend(model.nodes.size());
    const auto has = [&](Tag tag) {
      return graph.events[id].label.tags.has(tag) ? cat::Truth::Yes : cat::Truth::No;
    };
    if (is_member(model, order.members, has) != cat::Truth::No) members.add(id, id);
  }
  BitMatrix pairs;
  pairs.assign_product(members, members);
  (pairs -= members) &= order.is_by_location ? relations.may(Base::SameLocation) : relations.compatible;
  relations.may(Base::FenceOrder) = relations.fence_pairs |= pairs;
}

void add_observed_cells(const graph::EventGraph& graph, graph::Relations& relations) {
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    const graph::Event& event = graph.events[id];
    const auto is_its_cell = [&](const Observable& one) {
      return !one.thread && one.address == event.cells.at(0);
    };
    if (!event.thread && std::ranges::any_of(graph.program().condition.observed, is_its_cell))
      relations.may(Base::Observed).add(id, id);
  }
  relations.must(Base::Observed) = relations.may(Base::Observed);
}

void add_numbering(const graph::EventGraph& graph, graph::Relations& relations) {
  BitMatrix& order = relations.may(Base::Numbering);
  for (std::size_t id = graph.events.size(); id-- > 1;) {
    if (!graph.events[id].thread) continue;
    order.add_row(id - 1, order, id);
    order.add(id - 1, id);
  }
  relations.must(Base::Numbering) = order &= relations.compatible;
}

/// The pairs of accesses whose values the model may compare. Each costs a term, and most models need few.
BitMatrix compared_pairs(const graph::EventGraph& graph, const cat::Model& model, graph::Relations loose,
                         const Deadline& deadline) {
  const BitMatrix accesses = members_of(graph, Tag::Read) | members_of(graph, Tag::Write);
  BitMatrix all;
  all.assign_product(accesses, accesses);
  loose.may(Base::SameValue) = all &= loose.compatible;
  loose.may(Base::RealDependency) = loose.may(Base::SameThread);
  Bounds bounds(model, graph, loose, deadline);
  const cat::NodeId same = model.node_of(Base::SameValue);
  BitMatrix compared(all.size());
  for (const cat::Node& node : model.nodes) {
    if (node.kind == cat::Node::Kind::Difference && node.right == same && node.left != same) {
      compared |= bounds.may(node.left);
    } else if ((node.has_left() && node.left == same) || (node.has_right() && node.right == same)) {
      return all;
    }
  }
  const auto is_same = [&](const cat::Check& check) { return check.node == same; };
  const bool is_checked =
      std::ranges::any_of(model.axioms, is_same) || std::ranges::any_of(model.flags, is_same);
  return is_checked || model.happens_before == same ? all : compared & all;
}

void add_same_values(graph::EventGraph& graph, const BitMatrix& pairs, graph::Relations& relations) {
  pairs.for_each([&](std::size_t a, std::size_t b) {
    graph.terms.spend(100);
    const graph::Term equal = graph.terms.equal(graph.events[a].value, graph.events[b].value);
    if (equal == graph::never) return;
    relations.may(Base::SameValue).add(a, b);
    if (equal == graph::always) return relations.must(Base::SameValue).add(a, b);
    relations.conditions[static_cast<std::size_t>(Base::SameValue)][{a, b}] = equal;
  });
}

}  // namespace

graph::Relations relations_for(graph::EventGraph& graph, const cat::Model& model, const Deadline& deadline) {
  graph::Relations relations = graph::relations_of(graph, model.properties.total_coherence);
  for (const cat::ChosenOrder& order : model.orders) add_chosen_order(graph, model, order, relations);
  if (model.uses(Base::Observed)) add_observed_cells(graph, relations);
  if (model.uses(Base::Numbering)) add_numbering(graph, relations);
  if (model.uses(Base::SameValue))
    add_same_values(graph, compared_pairs(graph, model, relations, deadline), relations);
  return relations;
}

}  // namespace fenceline::solve
