#include "solve/z3/reasons.hpp"

#include <bit>

namespace fenceline::solve {

using cat::Fact;

int Reasons::cost_of(const Fact& fact) {
  const bool is_settled =
      bounds_.must(fact.node).has(fact.from, fact.to) || !bounds_.may(fact.node).has(fact.from, fact.to);
  if (is_settled) return 0;
  return 1 + std::popcount(bounds_.inputs(fact.node)) + static_cast<int>(model_.nodes[fact.node].has_left());
}

cat::Grounds Reasons::why_not(const Fact& fact) {
  const cat::Node& node = model_.nodes[fact.node];
  const bool is_product = node.kind == cat::Node::Kind::Product;
  const Fact left{node.left, fact.from, is_product ? fact.from : fact.to};
  const Fact right{node.right, is_product ? fact.to : fact.from, fact.to};
  switch (node.kind) {
    case cat::Node::Kind::Union:
      return {{}, {left, right}};
    case cat::Node::Kind::Intersection:
    case cat::Node::Kind::Product:
      if (tracer_.holds(left)) return {{}, {right}};
      return {{}, {tracer_.holds(right) ? left : tracer_.simpler(left, right)}};
    case cat::Node::Kind::Difference:
      if (tracer_.holds(left) || (tracer_.holds(right) && tracer_.simpler(left, right).node == right.node))
        return {{right}};
      return {{}, {left}};
    case cat::Node::Kind::Inverse:
      return {{}, {{node.left, fact.to, fact.from}}};
    case cat::Node::Kind::Recursive:
      return {{}, {left}};
    case cat::Node::Kind::Closure:
      return {{}, cut(fact)};
    default:
      return {{}, missing_links(fact)};
  }
}

std::vector<Fact> Reasons::missing_links(const Fact& fact) {
  const cat::Node& node = model_.nodes[fact.node];
  const BitMatrix& possible = bounds_.may(node.left);
  std::vector<Fact> links;
  if (node.kind == cat::Node::Kind::Range) {
    for (std::size_t other = 0; other < possible.size(); ++other) {
      if (possible.has(other, fact.to)) links.push_back({node.left, other, fact.to});
    }
    return links;
  }
  for_each_bit(possible.row(fact.from), [&](std::size_t middle) {
    const Fact first{node.left, fact.from, middle};
    const Fact second{node.right, middle, fact.to};
    if (node.kind == cat::Node::Kind::Domain) {
      links.push_back(first);
    } else if (bounds_.may(node.right).has(middle, fact.to)) {
      links.push_back(tracer_.holds(first)    ? second
                      : tracer_.holds(second) ? first
                                              : tracer_.simpler(first, second));
    }
  });
  return links;
}

// For a pair that a closure lacks: the possible edges that leave the events reachable from `fact.from` and
// could lead on to `fact.to`. All are absent, and any path between the two would need one.
std::vector<Fact> Reasons::cut(const Fact& fact) {
  const cat::NodeId operand = model_.nodes[fact.node].left;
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

}  // namespace fenceline::solve
