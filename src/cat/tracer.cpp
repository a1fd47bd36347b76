#include "cat/tracer.hpp"

#include <algorithm>
#include <bit>

namespace fenceline::cat {

using Kind = Node::Kind;

const std::vector<std::vector<BitMatrix>>& Tracer::rounds(NodeId id) {
  auto& known = rounds_[model_.nodes[id].group_begin];
  if (known.empty()) known = evaluator_.rounds(id);
  return known;
}

const BitMatrix& Tracer::value(NodeId id, std::size_t round) {
  return round == 0 ? evaluator_.value(id) : rounds(id)[round][id - model_.nodes[id].group_begin];
}

Fact Tracer::part(const Fact& fact, NodeId operand, std::size_t from, std::size_t to) const {
  const bool inside = model_.nodes[operand].group_end == model_.nodes[fact.node].group_end;
  return {operand, from, to, inside ? fact.round : 0};
}

Fact Tracer::simpler(const Fact& first, const Fact& second) {
  const auto cost = [&](const Fact& fact) {
    if (is_sure(fact) || !bounds_.may(fact.node).has(fact.from, fact.to)) return 0;
    return 1 + std::popcount(bounds_.inputs(fact.node)) +
           static_cast<int>(model_.nodes[fact.node].has_left());
  };
  return cost(second) < cost(first) ? second : first;
}

Tracer::Grounds Tracer::why(const Fact& fact) {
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
    const std::ptrdiff_t sure = std::ranges::count_if(parts, [&](const Fact& one) { return is_sure(one); });
    if (sure > most_sure) best = parts;
    most_sure = std::max(most_sure, sure);
  };
  if (node.kind == Kind::Range) {
    for (std::size_t other = 0; other < bounds_.nothing().size(); ++other)
      consider({part(fact, node.left, other, fact.to)});
    return best;
  }
  for_each_bit(value(node.left, part(fact, node.left, 0, 0).round).row(fact.from), [&](std::size_t middle) {
    const Fact first = part(fact, node.left, fact.from, middle);
    if (node.kind == Kind::Domain) return consider({first});
    consider({first, part(fact, node.right, middle, fact.to)});
  });
  return best;
}

Tracer::Grounds Tracer::why_not(const Fact& fact) {
  const Node& node = model_.nodes[fact.node];
  const bool is_product = node.kind == Kind::Product;
  const Fact left{node.left, fact.from, is_product ? fact.from : fact.to};
  const Fact right{node.right, is_product ? fact.to : fact.from, fact.to};
  switch (node.kind) {
    case Kind::Union:
      return {{}, {left, right}};
    case Kind::Intersection:
    case Kind::Product:
      if (holds(left)) return {{}, {right}};
      return {{}, {holds(right) ? left : simpler(left, right)}};
    case Kind::Difference:
      if (holds(left) || (holds(right) && simpler(left, right).node == right.node)) return {{right}};
      return {{}, {left}};
    case Kind::Inverse:
      return {{}, {{node.left, fact.to, fact.from}}};
    case Kind::Recursive:
      return {{}, {left}};
    case Kind::Closure:
      return {{}, cut(fact)};
    default:
      return {{}, missing_links(fact)};
  }
}

std::vector<Fact> Tracer::missing_links(const Fact& fact) {
  const Node& node = model_.nodes[fact.node];
  const BitMatrix& possible = bounds_.may(node.left);
  std::vector<Fact> links;
  if (node.kind == Kind::Range) {
    for (std::size_t other = 0; other < possible.size(); ++other) {
      if (possible.has(other, fact.to)) links.push_back({node.left, other, fact.to});
    }
    return links;
  }
  for_each_bit(possible.row(fact.from), [&](std::size_t middle) {
    const Fact first{node.left, fact.from, middle};
    const Fact second{node.right, middle, fact.to};
    if (node.kind == Kind::Domain) {
      links.push_back(first);
    } else if (bounds_.may(node.right).has(middle, fact.to)) {
      links.push_back(holds(first) ? second : holds(second) ? first : simpler(first, second));
    }
  });
  return links;
}

// The edges that could lead out of what is reached, and on to the target.
std::vector<Fact> Tracer::cut(const Fact& fact) {
  const NodeId operand = model_.nodes[fact.node].left;
  const BitMatrix& reached = value(fact.node);
  const BitMatrix& onward = bounds_.may(fact.node);
  const BitMatrix& steps = bounds_.may(operand);
  std::vector<Fact> edges;
  const auto leave = [&](std::size_t inside) {
    for_each_bit(steps.row(inside), [&](std::size_t next) {
      if (!reached.has(fact.from, next) && (next == fact.to || onward.has(next, fact.to)))
        edges.push_back({operand, inside, next});
    });
  };
  leave(fact.from);
  for_each_bit(reached.row(fact.from), leave);
  return edges;
}

}  // namespace fenceline::cat
