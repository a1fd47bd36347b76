#pragma once

#include "cat/evaluation.hpp"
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
      result.assign_union(left, right);
      break;
    case Node::Kind::Intersection:
      result.assign_intersection(left, right);
      break;
    case Node::Kind::Difference:
      result.assign_difference(left, right);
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

/// Solves the recursive group of `id`. `outside(operand, is_subtracted)` gives the value of an operand that
/// is not in the group, and `nothing` is the empty relation.
template <typename Outside>
Rounds solve_group(const Model& model, NodeId id, const BitMatrix& nothing, const Deadline& deadline,
                   const Outside& outside) {
  const std::size_t begin = model.nodes[id].group_begin;
  const std::size_t end = model.nodes[id].group_end;
  Rounds rounds = {std::vector(end - begin, nothing)};
  do {
    std::vector<BitMatrix> next = rounds.back();
    for (std::size_t member = begin; member < end; ++member) {
      const Node& node = model.nodes[member];
      const std::vector<BitMatrix>& known = node.kind == Node::Kind::Recursive ? rounds.back() : next;
      const auto operand = [&](NodeId which, bool is_subtracted) -> const BitMatrix& {
        return begin <= which && which < end ? known[which - begin] : outside(which, is_subtracted);
      };
      deadline.spend(100 + work_of(node.kind, nothing));
      const BitMatrix& left = operand(node.left, false);
      compute(model, node, next[member - begin], left,
              node.has_right() ? operand(node.right, node.kind == Node::Kind::Difference) : left);
    }
    rounds.push_back(std::move(next));
  } while (rounds.back() != rounds[rounds.size() - 2]);
  return rounds;
}

}  // namespace fenceline::cat
