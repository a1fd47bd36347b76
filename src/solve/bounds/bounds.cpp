// Every operator is monotone, except in the right side of a difference. So the bounds of a relation are the
// operator applied to the bounds of its operands. The one catch is the event b in the middle of a sequence a
// -> b -> c. It may not run, so (a, c) is a must-pair only if b runs whenever a does, or whenever c does.

#include "solve/bounds/bounds.hpp"

#include <fmt/format.h>

#include <utility>

#include "cat/operators.hpp"
#include "graph/unroll.hpp"
#include "support/limits.hpp"

namespace fenceline::solve {

using Kind = cat::Node::Kind;

Bounds::Bounds(const cat::Model& model, const graph::EventGraph& graph, const graph::Relations& relations,
               const Deadline& deadline)
    : model_(model),
      graph_(graph),
      relations_(relations),
      deadline_(deadline),
      nothing_(graph.events.size()),
      entries_(model.nodes.size()) {}

void Bounds::refresh() {
  for (std::size_t id = 0; id < entries_.size(); ++id) {
    const bool varies = entries_[id] != nullptr && entries_[id]->nature == Nature::Varying;
    // A recursive group is worked out as a whole.
    if (varies || model_.nodes[id].in_group()) entries_[id] = nullptr;
  }
  for (Entry& old : stored_) {
    if (old.nature == Nature::Varying) bytes_ -= std::exchange(old, {}).bytes;
  }
}

const Bounds::Entry* Bounds::store(Entry entry) {
  if (entry.nature == Nature::Empty) return &empty_;
  count_bytes(entry);
  return &stored_.emplace_back(std::move(entry));
}

void Bounds::count_bytes(Entry& entry) {
  entry.bytes = entry.may.bytes() + entry.must.bytes();
  bytes_ += entry.bytes;
}

void Bounds::work_out(cat::NodeId id) {
  // Too deep to recurse further: work out all that the node depends on in order, operands first.
  if (depth_ == cat::deepest_recursion) {
    depth_ = 0;
    for (const cat::NodeId operand : model_.cone(id)) entry(operand);
    depth_ = cat::deepest_recursion;
    return;
  }
  const cat::Node& node = model_.nodes[id];
  ++depth_;
  if (node.in_group()) {
    work_out_group(node.group_begin, node.group_end);
  } else if (!node.has_left()) {
    entries_[id] = store(of_leaf(node));
  } else {
    const Entry* const shared = shared_entry(node);
    entries_[id] = shared != nullptr ? shared : store(of_operator(node));
  }
  --depth_;
  if (bytes_ <= limits::relation_bytes) return;
  throw graph::TooLarge(graph_.program().source->error(
      {},
      fmt::format(
          "the relations of this model over {} events take more than the limit of {} MiB: use fewer threads",
          nothing_.size(), limits::relation_bytes >> 20)));
}

void Bounds::work_out_group(cat::NodeId begin, cat::NodeId end) {
  std::vector<Entry*> members;
  for (std::size_t id = begin; id < end; ++id) entries_[id] = members.emplace_back(&stored_.emplace_back());
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t id = begin; id < end; ++id) {
      const Entry* const shared = shared_entry(model_.nodes[id]);
      Entry next = shared != nullptr ? *shared : of_operator(model_.nodes[id]);
      changed = changed || next.may != entries_[id]->may || next.must != entries_[id]->must;
      *members[id - begin] = std::move(next);
    }
  }
  for (Entry* const member : members) {
    if (member->nature == Nature::Varying) member->inputs = all_inputs;
    count_bytes(*member);
  }
}

const Bounds::Entry* Bounds::shared_entry(const cat::Node& node) {
  deadline_.spend(20);
  const Entry& left = entry(node.left);
  if (left.nature == Nature::Empty) return node.kind == Kind::Union ? &entry(node.right) : &empty_;
  if (!node.has_right() || nature(node.right) != Nature::Empty) return nullptr;
  return needs_both(node.kind) ? &empty_ : &left;
}

Bounds::Entry Bounds::classified(Inputs inputs, const BitMatrix& may, const BitMatrix& must) const {
  if (may.empty()) return {Nature::Empty};
  const Inputs running = relations_.unconditional ? 0 : given_input;
  if (&must == &may || must == may) return {Nature::Fixed, running, may};
  return {Nature::Varying, static_cast<Inputs>(inputs | running), may, must};
}

Bounds::Entry Bounds::of_leaf(const cat::Node& node) {
  if (node.kind == Kind::Empty) return {Nature::Empty};
  if (node.kind == Kind::Base)
    return classified(input_of(node.base), relations_.may(node.base), relations_.must(node.base));
  graph::assign_members(graph_, node.tag, may_);
  return classified(0, may_, may_);
}

Bounds::Entry Bounds::of_operator(const cat::Node& node) {
  const Entry& left = entry(node.left);
  const Entry& right = node.has_right() ? entry(node.right) : left;
  const bool subtracts = node.kind == Kind::Difference;
  const bool joins =
      node.kind == Kind::Sequence && !model_.nodes[node.left].diagonal && !model_.nodes[node.right].diagonal;
  const bool has_middle =
      !relations_.unconditional &&
      (joins || node.kind == Kind::Closure || node.kind == Kind::Domain || node.kind == Kind::Range);
  auto inputs = static_cast<Inputs>(left.inputs | right.inputs);
  if (subtracts && right.nature == Nature::Varying) inputs |= absence_input;
  compute(model_, node, may_, left.may_pairs(nothing_),
          subtracts ? right.must_pairs(nothing_) : right.may_pairs(nothing_));
  deadline_.spend(2 * work_of(node.kind, nothing_));
  const bool may_join_exclusive_events =
      has_middle || (node.kind == Kind::Product && !relations_.unconditional);
  if (may_join_exclusive_events) may_ &= relations_.compatible;
  const bool can_vary = has_middle || left.nature == Nature::Varying || right.nature == Nature::Varying;
  if (!can_vary || may_.empty()) return classified(inputs, may_, may_);

  if (has_middle) {
    must_ = must_through_middle(node, left.must_pairs(nothing_), right.must_pairs(nothing_));
  } else {
    compute(model_, node, must_, left.must_pairs(nothing_),
            subtracts ? right.may_pairs(nothing_) : right.must_pairs(nothing_));
  }
  if (may_join_exclusive_events) must_ &= may_;
  return classified(inputs, may_, must_);
}

BitMatrix Bounds::must_through_middle(const cat::Node& node, const BitMatrix& left,
                                      const BitMatrix& right) const {
  BitMatrix result;
  if (node.kind == Kind::Domain || node.kind == Kind::Range) {
    compute(model_, node, result,
            left & (node.kind == Kind::Domain ? relations_.implies : relations_.implied_by), left);
    return result;
  }
  const BitMatrix forward = left & relations_.implies;
  const BitMatrix backward = right & relations_.implied_by;
  // On thousands of events, each product or closure below takes long enough to be worth a look at the
  // deadline.
  const auto polled = [&](BitMatrix relation) {
    deadline_.spend(work_of(node.kind, relation));
    return relation;
  };
  if (node.kind == Kind::Sequence) return polled(forward.then(right)) | polled(left.then(backward));
  result = left | polled(polled(forward.closure()).then(left));
  return result | polled(result.then(polled(backward.closure())));
}

}  // namespace fenceline::solve
