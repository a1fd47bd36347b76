#include "solve/cycles.hpp"

#include <algorithm>

namespace fenceline::solve {

bool CycleTest::forbids_cycles_of(const BitMatrix& edges) {
  return edges.empty() || std::ranges::any_of(bounds_.model().axioms, [&](const cat::Check& axiom) {
           const std::optional<cat::NodeId> acyclic = bounds_.model().acyclic_relation(axiom);
           return acyclic && edges.within(edges_in(*acyclic));
         });
}

// This uses an explicit stack, since a model's definitions can be chained deeply enough to overflow the call
// stack.
const BitMatrix& CycleTest::edges_in(cat::NodeId root) {
  for (std::vector<cat::NodeId> stack = {root}; !stack.empty();) {
    const cat::NodeId id = stack.back();
    const cat::Node& node = bounds_.model().nodes[id];
    const std::size_t height = stack.size();
    std::ranges::copy_if(needs(node), std::back_inserter(stack),
                         [&](cat::NodeId operand) { return !known_.contains(operand); });
    if (stack.size() > height) continue;
    stack.pop_back();
    if (!known_.contains(id)) known_.emplace(id, from_operands(node) | bounds_.must(id));
    bounds_.deadline().spend(bounds_.nothing().words());
  }
  return known_.at(root);
}

std::vector<cat::NodeId> CycleTest::needs(const cat::Node& node) const {
  switch (node.kind) {
    case cat::Node::Kind::Union:
    case cat::Node::Kind::Intersection:
      return {node.left, node.right};
    case cat::Node::Kind::Difference:
    case cat::Node::Kind::Closure:
      return {node.left};
    case cat::Node::Kind::Sequence:
      if (bounds_.model().nodes[node.left].diagonal) return {node.right};
      if (bounds_.model().nodes[node.right].diagonal) return {node.left};
      return {};
    default:
      return {};
  }
}

BitMatrix CycleTest::from_operands(const cat::Node& node) {
  const auto is_set = [&](cat::NodeId id) { return bounds_.model().nodes[id].diagonal; };
  switch (node.kind) {
    case cat::Node::Kind::Base:
      if (node.base == Base::ReadsFrom) return bounds_.relations().may(Base::ReadsFrom);
      return node.base == Base::Data || node.base == Base::RealDependency ? data_ : bounds_.nothing();
    case cat::Node::Kind::Union:
      return known_.at(node.left) | known_.at(node.right);
    case cat::Node::Kind::Intersection:
      return known_.at(node.left) & known_.at(node.right);
    case cat::Node::Kind::Difference:
      return known_.at(node.left) - bounds_.may(node.right);
    case cat::Node::Kind::Closure:
      return known_.at(node.left);
    case cat::Node::Kind::Sequence:
      if (is_set(node.left)) return bounds_.must(node.left).then(known_.at(node.right));
      return is_set(node.right) ? known_.at(node.left).then(bounds_.must(node.right)) : bounds_.nothing();
    default:
      return bounds_.nothing();
  }
}

bool may_have_dependency_cycle(Bounds& bounds) {
  const cat::Properties& properties = bounds.model().properties;
  if (properties.no_dependency_cycle) return false;
  const graph::Relations& relations = bounds.relations();
  const BitMatrix dependencies =
      relations.may(Base::Address) | relations.may(Base::Data) | relations.may(Base::Control);
  const BitMatrix edges = dependencies | relations.may(Base::ReadsFrom);
  const BitMatrix on_cycles = edges & edges.closure().inverse();
  if (properties.coherence && (on_cycles & dependencies).within(relations.must(Base::SameLocation)))
    return false;
  return !CycleTest(bounds, bounds.nothing()).forbids_cycles_of(on_cycles);
}

}  // namespace fenceline::solve
