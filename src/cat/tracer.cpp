#include "cat/tracer.hpp"

#include <algorithm>

namespace fenceline::cat {

using Kind = Node::Kind;

const BitMatrix& Tracer::value(NodeId id, std::size_t round) {
  if (round == 0) return evaluation_.value(id);
  const std::size_t first = model_.nodes[id].group_begin;
  Rounds& known = rounds_[first];
  if (known.empty()) known = evaluation_.rounds(id);
  return known[round][id - first];
}

Fact Tracer::part(const Fact& fact, NodeId operand, std::size_t from, std::size_t to) const {
  const bool inside = model_.nodes[operand].group_end == model_.nodes[fact.node].group_end;
  return {operand, from, to, inside ? fact.round : 0};
}

Grounds Tracer::why(const Fact& fact) {
  const Node& node = model_.nodes[fact.node];
  const Fact left = part(fact, node.left, fact.from, fact.to);
  const Fact right = part(fact, node.right, fact.from, fact.to);
  Grounds grounds;
  switch (node.kind) {
    case Kind::Union:
      if (!holds(left)) return {{right}};
      return {{holds(right) ? simpler(left, right) : left}};
    case Kind::Intersection:
      return {{left, right}};
    case Kind::Difference:
      return {{left}, {right}};
    case Kind::Inverse:
      return {{part(fact, node.left, fact.to, fact.from)}};
    case Kind::Product:
      return {{part(fact, node.left, fact.from, fact.from), part(fact, node.right, fact.to, fact.to)}};
    case Kind::Closure: {
      const std::vector<std::size_t> path = value(node.left, left.round).shortest_path(fact.from, fact.to);
      for (std::size_t i = 1; i < path.size(); ++i)
        grounds.present.push_back(part(fact, node.left, path[i - 1], path[i]));
      return grounds;
    }
    case Kind::Recursive: {
      Fact earliest = part({fact.node, fact.from, fact.to, 1}, node.left, fact.from, fact.to);
      while (!holds(earliest)) ++earliest.round;
      return {{earliest}};
    }
    default:
      return {through_middle(fact)};
  }
}

std::vector<Fact> Tracer::through_middle(const Fact& fact) {
  const Node& node = model_.nodes[fact.node];
  std::vector<Fact> best;
  std::ptrdiff_t most_sure = -1;
  const auto consider = [&](std::initializer_list<Fact> parts) {
    if (!std::ranges::all_of(parts, [&](const Fact& one) { return holds(one); })) return;
    const std::ptrdiff_t sure =
        std::ranges::count_if(parts, [&](const Fact& one) { return evaluation_.cost_of(one) == 0; });
    if (sure > most_sure) best = parts;
    most_sure = std::max(most_sure, sure);
  };
  if (node.kind == Kind::Range) {
    for (std::size_t other = 0; other < value(fact.node, fact.round).size(); ++other)
      consider({part(fact, node.left, other, fact.to)});
    return best;
  }
  const auto whole = [&](NodeId operand) -> const BitMatrix& {
    return value(operand, part(fact, operand, 0, 0).round);
  };
  const BitRow middles = whole(node.left).row(fact.from);
  if (node.kind == Kind::Domain) {
    for_each_bit(middles, [&](std::size_t middle) { consider({part(fact, node.left, fact.from, middle)}); });
    return best;
  }
  const BitMatrix& onward = whole(node.right);
  for_each_bit(middles, [&](std::size_t middle) {
    if (onward.has(middle, fact.to))
      consider({part(fact, node.left, fact.from, middle), part(fact, node.right, middle, fact.to)});
  });
  return best;
}

}  // namespace fenceline::cat
