#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "cat/model.hpp"

namespace fenceline::cat {

/// Builds a model's nodes, sharing equal ones and folding the trivial.
class NodeBuilder {
 public:
  explicit NodeBuilder(Model& model);

  [[nodiscard]] static NodeId empty() { return NodeId(0); }
  NodeId tag(Tag tag);
  NodeId make(Node::Kind kind, NodeId left, NodeId right = {});
  /// A recursive definition, whose `left` is set once its body is known.
  NodeId recursive();
  /// A node with no pairs, which is never folded away or shared, so that its uses can be found.
  NodeId placeholder();

  /// A recursive definition from `first` on that subtracts what depends on itself, if there is one.
  [[nodiscard]] std::optional<NodeId> first_without_least_solution(NodeId first) const;
  /// Puts the nodes in the order of evaluation, and finds the recursive groups. Returns the id, from before
  /// the sorting, of a recursive definition that has no least solution, if there is one.
  std::optional<NodeId> sort();

 private:
  [[nodiscard]] std::optional<NodeId> folded(Node::Kind kind, NodeId left, NodeId right) const;
  NodeId add(Node node);
  /// For each node from `first` on, the number of its recursive group.
  [[nodiscard]] std::vector<std::size_t> groups_from(NodeId first) const;

  Model& model_;
  std::map<std::tuple<Node::Kind, std::size_t, std::size_t>, NodeId> known_;
};

}  // namespace fenceline::cat
