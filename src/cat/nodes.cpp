#include "cat/nodes.hpp"

#include <algorithm>
#include <numeric>

#include "support/components.hpp"

namespace fenceline::cat {

using Kind = Node::Kind;

NodeBuilder::NodeBuilder(Model& model) : model_(model) {
  add({.kind = Kind::Empty, .diagonal = true});
  for (std::size_t base = 0; base < base_count; ++base) {
    model.bases[base] = add({.kind = Kind::Base, .base = static_cast<Base>(base)});
  }
}

NodeId NodeBuilder::add(Node node) {
  model_.nodes.push_back(std::move(node));
  return NodeId(model_.nodes.size() - 1);
}

NodeId NodeBuilder::tag(Tag tag) {
  const auto [found, is_new] = known_.try_emplace({Kind::Tag, static_cast<std::size_t>(tag), 0});
  if (is_new) found->second = add({.kind = Kind::Tag, .tag = tag, .diagonal = true});
  return found->second;
}

NodeId NodeBuilder::recursive() { return add({.kind = Kind::Recursive}); }

NodeId NodeBuilder::placeholder() { return add({.kind = Kind::Empty, .diagonal = true}); }

std::optional<NodeId> NodeBuilder::folded(Kind kind, NodeId left, NodeId right) const {
  const Node& operand = model_.nodes[left];
  switch (kind) {
    case Kind::Union:
      if (left == empty()) return right;
      return left == right || right == empty() ? std::optional(left) : std::nullopt;
    case Kind::Difference:
      return left == empty() || right == empty() ? std::optional(left) : std::nullopt;
    case Kind::Intersection:
    case Kind::Sequence:
    case Kind::Product:
      return left == empty() || right == empty() ? std::optional(empty()) : std::nullopt;
    default:
      return operand.diagonal || (kind == Kind::Closure && operand.kind == kind) ? std::optional(left)
                                                                                 : std::nullopt;
  }
}

NodeId NodeBuilder::make(Kind kind, NodeId left, NodeId right) {
  if (const auto simpler = folded(kind, left, right)) return *simpler;
  const auto [found, is_new] = known_.try_emplace({kind, left, right});
  if (is_new) {
    const bool first = model_.nodes[left].diagonal;
    const bool second = model_.nodes[right].diagonal;
    const bool diagonal = kind == Kind::Domain || kind == Kind::Range ||
                          (kind == Kind::Difference && first) ||
                          (kind == Kind::Intersection && (first || second)) ||
                          ((kind == Kind::Union || kind == Kind::Sequence) && first && second);
    found->second = add({.kind = kind, .left = left, .right = right, .diagonal = diagonal});
  }
  return found->second;
}

std::vector<std::size_t> NodeBuilder::groups_from(NodeId first) const {
  const std::vector<Node>& nodes = model_.nodes;
  EdgeList uses;
  for (std::size_t id = first; id < nodes.size(); ++id) {
    if (nodes[id].has_left() && nodes[id].left >= first)
      uses.emplace_back(id - first, nodes[id].left - first);
    if (nodes[id].has_right() && nodes[id].right >= first)
      uses.emplace_back(id - first, nodes[id].right - first);
  }
  return strong_components(nodes.size() - first, uses);
}

std::optional<NodeId> NodeBuilder::first_without_least_solution(NodeId first) const {
  const std::vector<std::size_t> group = groups_from(first);
  for (std::size_t i = 0; i < group.size(); ++i) {
    const Node& node = model_.nodes[first + i];
    // A group's first node is one of its `Recursive` nodes, since those are made before their bodies.
    if (node.kind == Kind::Difference && node.right >= first && group[node.right - first] == group[i])
      return NodeId(first + (std::ranges::find(group, group[i]) - group.begin()));
  }
  return std::nullopt;
}

std::optional<NodeId> NodeBuilder::sort() {
  std::vector<Node>& nodes = model_.nodes;
  if (std::ranges::find(nodes, Kind::Recursive, &Node::kind) == nodes.end()) return std::nullopt;
  if (const std::optional<NodeId> culprit = first_without_least_solution(empty())) return culprit;
  const std::vector<std::size_t> group = groups_from(empty());

  std::vector<std::size_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return group[a] < group[b]; });
  std::vector<NodeId> place(nodes.size());
  for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = NodeId(i);
  std::vector<Node> sorted;
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && group[order[end]] == group[order[begin]]) ++end;
    for (std::size_t i = begin; i < end; ++i) {
      Node& node = sorted.emplace_back(std::move(nodes[order[i]]));
      node.left = place[node.left];
      node.right = place[node.right];
      if (sorted[begin].kind == Kind::Recursive)
        std::tie(node.group_begin, node.group_end) = std::pair(NodeId(begin), NodeId(end));
    }
  }
  nodes = std::move(sorted);
  for (auto* checks : {&model_.axioms, &model_.flags}) {
    for (Check& check : *checks) check.node = place[check.node];
  }
  for (ChosenOrder& chosen : model_.orders) chosen.members = place[chosen.members];
  for (auto& [name, id] : model_.names) id = place[id];
  for (NodeId& id : model_.bases) id = place[id];
  for (NodeId* id : {&model_.ordered_chain, &model_.happens_before}) *id = place[*id];
  return std::nullopt;
}

std::vector<NodeId> nodes_of(const std::vector<Check>& checks) {
  std::vector<NodeId> nodes;
  for (const Check& check : checks) nodes.push_back(check.node);
  return nodes;
}

std::vector<NodeId> Model::cone(NodeId root) const {
  const std::vector<bool> reached = reachable({root});
  std::vector<NodeId> found;
  for (std::size_t id = 0; id < reached.size(); ++id) {
    if (reached[id]) found.emplace_back(id);
  }
  return found;
}

std::vector<bool> Model::reachable(std::vector<NodeId> roots, bool stops_at_views) const {
  std::vector<bool> reached(nodes.size());
  while (!roots.empty()) {
    const NodeId id = roots.back();
    roots.pop_back();
    if (reached[id]) continue;
    reached[id] = true;
    if (stops_at_views && nodes[id].view) continue;
    if (nodes[id].has_left()) roots.push_back(nodes[id].left);
    if (nodes[id].has_right()) roots.push_back(nodes[id].right);
  }
  return reached;
}

}  // namespace fenceline::cat
