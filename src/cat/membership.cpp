#include "cat/membership.hpp"

namespace fenceline::cat {

Truth is_member(const Model& model, NodeId set, const std::function<Truth(Tag)>& has) {
  std::vector<Truth> truths(model.nodes.size(), Truth::Maybe);
  for (const NodeId id : model.cone(set)) {
    const Node& node = model.nodes[id];
    if (!node.diagonal) continue;
    const Truth left = truths[node.left];
    const Truth right = truths[node.right];
    switch (node.kind) {
      case Node::Kind::Empty:
        truths[id] = Truth::No;
        break;
      case Node::Kind::Tag:
        truths[id] = node.tag == Tag::Any ? Truth::Yes : has(node.tag);
        break;
      case Node::Kind::Union:
        truths[id] = std::max(left, right);
        break;
      case Node::Kind::Intersection:
      case Node::Kind::Sequence:
        truths[id] = std::min(left, right);
        break;
      case Node::Kind::Difference:
        truths[id] = std::min(left, right == Truth::Yes  ? Truth::No
                                    : right == Truth::No ? Truth::Yes
                                                         : right);
        break;
      default:
        break;
    }
  }
  return truths[set];
}

}  // namespace fenceline::cat
