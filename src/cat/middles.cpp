// The engines leave out the iterations in which a thread only waits. A pair of `a; b` goes with its middle
// event, which does harm where a check needs the pair to be there: `singlestep(po)` gains a pair if `po; po`
// loses one. Here all events with the same tags are one, and each relation has the pairs of tags that it may
// have. The pairs that matter to the checks are then followed down to their middles.

#include "cat/middles.hpp"

#include <algorithm>
#include <utility>

#include "cat/operators.hpp"

namespace fenceline::cat {
namespace {

class Middles {
 public:
  Middles(const Model& model, std::span<const Tags> present, std::span<const Tags> removed) : model_(model) {
    for (const Tags tags : present) {
      if (std::ranges::count(kinds_, tags) == 0) kinds_.push_back(tags);
    }
    const BitMatrix nothing(kinds_.size());
    removed_ = those([&](Tags tags) { return std::ranges::count(removed, tags) > 0; });
    may_.assign(model.nodes.size(), nothing);
    must_ = needed_ = unwanted_ = may_;
  }

  bool matter_to(const std::vector<Check>& checks) {
    const std::vector<bool> reached = model_.reachable(nodes_of(checks));
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t id = 0; id < reached.size(); ++id)
        changed = (reached[id] && evaluate(NodeId(id))) || changed;
    }
    for (const Check& check : checks)
      demand(check.when_empty ? unwanted_ : needed_, check.node, may_[check.node]);
    while (std::exchange(has_changed_, false)) {
      for (std::size_t id = reached.size(); id-- > 0;) {
        if (!model_.nodes[id].has_left() || model_.nodes[id].view) continue;
        pass_down(NodeId(id), unwanted_, needed_);
        if (pass_down(NodeId(id), needed_, unwanted_).intersects(removed_)) return true;
      }
    }
    return false;
  }

 private:
  using Demands = std::vector<BitMatrix>;

  template <typename Test>
  [[nodiscard]] BitMatrix those(const Test& test) const {
    BitMatrix set(kinds_.size());
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
      if (test(kinds_[i])) set.add(i, i);
    }
    return set;
  }
  [[nodiscard]] BitMatrix with(Tag tag) const {
    return those([&](Tags tags) { return tags.has(tag); });
  }

  [[nodiscard]] BitMatrix of_base(Base base) const {
    const bool starts_at_write = base == Base::ReadsFrom || base == Base::Coherence;
    const bool ends_at_write = base == Base::Coherence || base == Base::Rmw;
    BitMatrix pairs;
    pairs.assign_product(with(starts_at_write     ? Tag::Write
                              : base == Base::Rmw ? Tag::Rmw
                                                  : Tag::Any),
                         with(ends_at_write             ? Tag::Write
                              : base == Base::ReadsFrom ? Tag::Read
                                                        : Tag::Any));
    return pairs;
  }

  /// Returns whether the node has gained pairs. Only what is known from tags alone is in `must_`.
  bool evaluate(NodeId id) {
    const Node& node = model_.nodes[id];
    BitMatrix may(kinds_.size());
    if (node.kind == Node::Kind::Tag) must_[id] = may = with(node.tag);
    if (node.kind == Node::Kind::Base) may = of_base(node.base);
    if (node.has_left()) {
      const bool subtracts = node.kind == Node::Kind::Difference;
      // Two events with the same tags need not be one, so a set takes nothing from a relation.
      const bool takes_nothing = subtracts && model_.nodes[node.right].diagonal && !node.diagonal;
      compute(model_, node, may, may_[node.left],
              takes_nothing ? BitMatrix(kinds_.size())
              : subtracts   ? must_[node.right]
                            : may_[node.right]);
      if (node.diagonal && node.has_right() && !node.in_group())
        compute(model_, node, must_[id], must_[node.left], subtracts ? may_[node.right] : must_[node.right]);
    }
    return std::exchange(may_[id], may) != may;
  }

  void demand(Demands& demands, NodeId id, const BitMatrix& pairs) {
    const BitMatrix possible = pairs & may_[id];
    has_changed_ = has_changed_ || !possible.within(demands[id]);
    demands[id] |= possible;
  }

  static BitMatrix starts(const BitMatrix& relation) {
    BitMatrix set;
    set.assign_domain(relation);
    return set;
  }
  static BitMatrix ends(const BitMatrix& relation) { return starts(relation.inverse()); }

  /// Returns the middles of the node's pairs in `same`.
  BitMatrix pass_down(NodeId id, Demands& same, Demands& opposite) {
    const Node& node = model_.nodes[id];
    const BitMatrix pairs = same[id];
    BitMatrix nothing(kinds_.size());
    if (pairs.empty()) return nothing;
    const BitMatrix& left = may_[node.left];
    const auto to_left = [&](const BitMatrix& part) {
      demand(same, node.left, part);
      return part & left;
    };
    switch (node.kind) {
      case Node::Kind::Domain:
        return ends(to_left(pairs.then(left)));
      case Node::Kind::Range:
        return starts(to_left(left.then(pairs)));
      case Node::Kind::Closure: {
        const BitMatrix back = may_[id].inverse() | BitMatrix::identity(kinds_.size());
        const BitMatrix steps = to_left(back.then(pairs).then(back));
        return starts(steps) & ends(steps);
      }
      case Node::Kind::Sequence: {
        const BitMatrix first = to_left(pairs.then(may_[node.right].inverse()));
        const BitMatrix second = left.inverse().then(pairs) & may_[node.right];
        demand(same, node.right, second);
        const bool joins = !model_.nodes[node.left].diagonal && !model_.nodes[node.right].diagonal;
        return joins ? ends(first) & starts(second) : nothing;
      }
      case Node::Kind::Product:
        to_left(starts(pairs));
        demand(same, node.right, ends(pairs));
        return nothing;
      default:
        to_left(node.kind == Node::Kind::Inverse ? pairs.inverse() : pairs);
        if (node.has_right())
          demand(node.kind == Node::Kind::Difference ? opposite : same, node.right, pairs);
        return nothing;
    }
  }

  const Model& model_;
  std::vector<Tags> kinds_;
  BitMatrix removed_;
  /// By node.
  std::vector<BitMatrix> may_;
  std::vector<BitMatrix> must_;
  /// The pairs whose loss, and those whose gain, could change what a check says.
  Demands needed_;
  Demands unwanted_;
  bool has_changed_ = false;
};

}  // namespace

bool may_need_middles(const Model& model, const std::vector<Check>& checks, std::span<const Tags> present,
                      std::span<const Tags> removed) {
  return !removed.empty() && Middles(model, present, removed).matter_to(checks);
}

}  // namespace fenceline::cat
