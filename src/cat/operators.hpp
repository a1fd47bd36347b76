#pragma once

#include "cat/model.hpp"
#include "support/bit_matrix.hpp"
#include "support/deadline.hpp"

namespace fenceline::cat {

/// Sets `result` to what the operator `node` makes of its operands. With one operand, `right` is ignored.
inline void compute(const Model& model, const Node& node, BitMatrix& result, const BitMatrix& left,
                    const BitMatrix& right) {
  switch (node.kind) {
    case Node::Kind::Inverse:
      result.assign_inverse(left);
      break;
    case Node::Kind::Closure:
      result.assign_closure(left);
      break;
    case Node::Kind::Domain:
      result.assign_domain(left);
      break;
    case Node::Kind::Range:
      result.assign_range(left);
      break;
    case Node::Kind::Product:
      result.assign_product(left, right);
      break;
    case Node::Kind::Union:
      (result = left) |= right;
      break;
    case Node::Kind::Intersection:
      (result = left) &= right;
      break;
    case Node::Kind::Difference:
      (result = left) -= right;
      break;
    case Node::Kind::Sequence:
      if (model.nodes[node.right].diagonal) {
        result.assign_restricted(left, right);
      } else {
        result.assign_sequence(left, right);
      }
      break;
    default:
      result = left;
  }
}

/// About what an operator takes on relations the size of `like`.
inline Work work_of(Node::Kind kind, const BitMatrix& like) {
  const bool follows_edges = kind == Node::Kind::Sequence || kind == Node::Kind::Closure;
  return 20 + like.words() * (follows_edges ? 8 : 1);
}

/// Whether the operator gives nothing when its right operand is empty.
constexpr bool needs_both(Node::Kind kind) {
  return kind == Node::Kind::Intersection || kind == Node::Kind::Sequence || kind == Node::Kind::Product;
}

}  // namespace fenceline::cat
