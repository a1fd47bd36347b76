// Each relation gets two values on a pattern: the pairs that it is sure to have in any execution around the
// pattern, and those that it may have. Every operator is monotone but for the right side of a difference,
// which takes the other value. An axiom whose relation is sure to have a pair forbids the pattern.

#include "cat/pattern.hpp"

#include <algorithm>

#include "cat/operators.hpp"

namespace fenceline::cat {
namespace {

/// Whether an edge of `given` is also one of `wanted`.
bool is_part_of(Base given, Base wanted) {
  const bool is_dependency = std::ranges::count(register_flows, given) > 0 || given == Base::RealDependency;
  if (wanted == Base::ProgramOrder && (is_dependency || given == Base::Rmw)) return true;
  if (wanted == Base::SameLocation &&
      (given == Base::ReadsFrom || given == Base::Coherence || given == Base::Rmw))
    return true;
  return given == wanted;
}

}  // namespace

PatternValues::PatternValues(const Model& model) : model_(model), values_(model.nodes.size()) {
  const std::vector<bool> needed = model.reachable(nodes_of(model.axioms), /*stops_at_views=*/true);
  for (std::size_t id = 0; id < needed.size(); ++id) {
    if (needed[id]) needed_.emplace_back(id);
  }
}

void PatternValues::evaluate(const Pattern& pattern, std::optional<Fact> given) {
  events_ = pattern.kinds.size();
  given_ = given;
  for (const NodeId id : needed_) {
    const Node& node = model_.nodes[id];
    if (node.view) {
      const Tag* const tag = std::get_if<Tag>(&*node.view);
      values_[id] = tag != nullptr ? of_tag(*tag, pattern) : of_base(std::get<Base>(*node.view), pattern);
    } else if (node.in_group()) {
      if (id == node.group_begin) solve_group(node.group_begin, node.group_end);
    } else if (node.has_left()) {
      evaluate_operator(id, values_[id]);
    } else if (node.kind == Node::Kind::Empty) {
      values_[id] = {BitMatrix(events_ + 1), BitMatrix(events_ + 1)};
    } else {
      values_[id] = node.kind == Node::Kind::Tag ? of_tag(node.tag, pattern) : of_base(node.base, pattern);
    }
  }
}

bool PatternValues::is_forbidden() const {
  return std::ranges::any_of(model_.axioms, [&](const Check& axiom) {
    return axiom.when_empty && !values_[axiom.node].sure.empty();
  });
}

PatternValues::Value PatternValues::of_tag(Tag tag, const Pattern& pattern) const {
  Value value{BitMatrix(events_ + 1), BitMatrix::identity(events_ + 1)};
  for (std::size_t id = 0; id < events_; ++id) {
    const Tag kind = pattern.kinds[id] == 'R' ? Tag::Read : Tag::Write;
    const bool may_be_initial = kind == Tag::Write && pattern.threads[id] == '?';
    const bool is_of_access = tag == Tag::Read || tag == Tag::Write;
    if (tag == Tag::Any || tag == kind || (pattern.kinds[id] == 'U' && (is_of_access || tag == Tag::Rmw))) {
      value.sure.add(id, id);
    } else if ((is_of_access && !model_.has_whole_updates) || tag == Tag::Fence ||
               (tag == Tag::Initial && !may_be_initial)) {
      value.possible.remove(id, id);
    }
  }
  return value;
}

PatternValues::Value PatternValues::of_base(Base base, const Pattern& pattern) const {
  Value value{BitMatrix(events_ + 1), BitMatrix::full(events_ + 1)};
  for (const Pattern::Edge& edge : pattern.edges) {
    if (is_part_of(edge.base, base)) value.sure.add(edge.from, edge.to);
  }
  if (base == Base::SameLocation) value.sure |= value.sure.inverse();
  if (base == Base::SameLocation || base == Base::Coherence || base == Base::ProgramOrder)
    value.sure = value.sure.closure();
  for (std::size_t a = 0; a < events_; ++a) {
    for (std::size_t b = 0; b < events_; ++b) {
      const bool are_placed = pattern.threads[a] != '?' && pattern.threads[b] != '?';
      const bool are_together = a == b || (are_placed && pattern.threads[a] == pattern.threads[b]);
      const bool are_apart = are_placed && !are_together;
      if (base == Base::SameThread && are_together) value.sure.add(a, b);
      if (base == Base::SameThread && are_apart) value.possible.remove(a, b);
      if (base == Base::ProgramOrder && (are_apart || a == b)) value.possible.remove(a, b);
    }
  }
  return value;
}

void PatternValues::evaluate_operator(NodeId id, Value& value) const {
  const Node& node = model_.nodes[id];
  const Value& left = values_[node.left];
  const Value& right = node.has_right() ? values_[node.right] : left;
  const bool subtracts = node.kind == Node::Kind::Difference;
  compute(model_, node, value.sure, left.sure, subtracts ? right.possible : right.sure);
  compute(model_, node, value.possible, left.possible, subtracts ? right.sure : right.possible);
  if (given_ && id == given_->node) value.sure.add(given_->from, given_->to);
}

void PatternValues::solve_group(std::size_t begin, std::size_t end) {
  constexpr int most_rounds = 32;
  for (std::size_t id = begin; id < end; ++id) values_[id] = {BitMatrix(events_ + 1), BitMatrix(events_ + 1)};
  for (int round = 0; round < most_rounds; ++round) {
    bool changed = false;
    for (std::size_t id = begin; id < end; ++id) {
      Value next;
      evaluate_operator(NodeId(id), next);
      changed = changed || next != values_[id];
      values_[id] = std::move(next);
    }
    if (!changed) return;
  }
  // Short of the solution, what is sure stays sure.
  for (std::size_t id = begin; id < end; ++id) values_[id].possible = BitMatrix::full(events_ + 1);
}

}  // namespace fenceline::cat
