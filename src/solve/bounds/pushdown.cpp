// An axiom forbids every pair of its relation. If a pair of `a ; b` is forbidden and its second half is sure
// to hold, its first half is forbidden; and so on, down to reads-from and coherence. This is how the engines
// learn, from the cat file alone, that a read cannot see a later write of its own thread.

#include "solve/bounds/pushdown.hpp"

#include "cat/operators.hpp"

namespace fenceline::solve {

using Kind = cat::Node::Kind;

Pushdown::Pushdown(Bounds& bounds, PartialEvaluator* partial)
    : bounds_(bounds),
      model_(bounds.model()),
      partial_(partial),
      events_may_not_run_(partial == nullptr && !bounds.relations().unconditional),
      forbidden_(model_.nodes.size()),
      required_(model_.nodes.size()) {}

const BitMatrix& Pushdown::found(const Demands& demands, Base base) const {
  const Demand& result = demands[model_.node_of(base)];
  return result.active ? result.pairs : bounds_.nothing();
}

void Pushdown::demand(Demands& demands, cat::NodeId id, const BitMatrix& pairs) {
  if (!is_chosen(id) || !pairs.intersects(bounds_.may(id))) return;
  Demand& known = demands[id];
  (known.active ? known.pairs |= pairs : known.pairs = pairs) &= bounds_.may(id);
  known.active = true;
}

void Pushdown::run() {
  for (Demands* demands : {&forbidden_, &required_}) {
    for (Demand& old : *demands) old.active = false;
  }
  for (const cat::Check& axiom : model_.axioms) {
    if (axiom.when_empty) demand(forbidden_, axiom.node, bounds_.may(axiom.node));
  }
  for (std::size_t id = model_.nodes.size(); id-- > 0;) {
    const cat::Node& node = model_.nodes[id];
    // A recursive definition comes before its body, so it is unfolded here, once.
    for (std::size_t member = node.group_begin; member < node.group_end && id + 1 == node.group_end;
         ++member) {
      if (model_.nodes[member].kind != Kind::Recursive || !forbidden_[member].active) continue;
      demand(forbidden_, model_.nodes[member].left, forbidden_[member].pairs);
    }
    if (!node.has_left() || node.kind == Kind::Recursive) continue;
    if (forbidden_[id].active && node.kind == Kind::Closure)
      forbid_in_closure(cat::NodeId(id), forbidden_[id].pairs);
    if (forbidden_[id].active) forbid_operands(node, forbidden_[id].pairs);
    if (required_[id].active) require_operands(node, required_[id].pairs);
    if (forbidden_[id].active) bounds_.deadline().spend(4 * work_of(Kind::Union, bounds_.nothing()));
    if (partial_ == nullptr) forbidden_[id] = required_[id] = {};
  }
}

void Pushdown::divide_by_second(const BitMatrix& pairs, const BitMatrix& second) {
  bounds_.deadline().spend(work_of(Kind::Sequence, pairs));
  inverse_.assign_inverse(second);
  if (!events_may_not_run_) return scratch_.assign_sequence(pairs, inverse_);
  const graph::Relations& relations = bounds_.relations();
  scratch_ = (pairs & relations.implies).then(inverse_) | pairs.then(inverse_ & relations.implied_by);
}

void Pushdown::divide_by_first(const BitMatrix& pairs, const BitMatrix& first) {
  bounds_.deadline().spend(work_of(Kind::Sequence, pairs));
  inverse_.assign_inverse(first);
  if (!events_may_not_run_) return scratch_.assign_sequence(inverse_, pairs);
  const graph::Relations& relations = bounds_.relations();
  scratch_ = inverse_.then(pairs & relations.implied_by) | (inverse_ & relations.implies).then(pairs);
}

void Pushdown::forbid_in_closure(cat::NodeId id, const BitMatrix& pairs) {
  divide_by_second(pairs, lower(id));
  (widened_ = pairs) |= scratch_;
  divide_by_first(widened_, lower(id));
  demand(forbidden_, model_.nodes[id].left, widened_ |= scratch_);
}

void Pushdown::forbid_operands(const cat::Node& node, const BitMatrix& pairs) {
  const bool left = is_chosen(node.left);
  const bool right = node.has_right() && is_chosen(node.right);
  switch (node.kind) {
    case Kind::Union:
      demand(forbidden_, node.left, pairs);
      demand(forbidden_, node.right, pairs);
      break;
    case Kind::Intersection:
      if (left) demand(forbidden_, node.left, (scratch_ = pairs) &= lower(node.right));
      if (right) demand(forbidden_, node.right, (scratch_ = pairs) &= lower(node.left));
      break;
    case Kind::Difference:
      if (left) demand(forbidden_, node.left, (scratch_ = pairs) -= upper(node.right));
      if (right) demand(required_, node.right, (scratch_ = pairs) &= lower(node.left));
      break;
    case Kind::Sequence:
      if (left) {
        divide_by_second(pairs, lower(node.right));
        demand(forbidden_, node.left, scratch_);
      }
      if (right) {
        divide_by_first(pairs, lower(node.left));
        demand(forbidden_, node.right, scratch_);
      }
      break;
    case Kind::Inverse:
      scratch_.assign_inverse(pairs);
      demand(forbidden_, node.left, scratch_);
      break;
    default:
      break;
  }
}

void Pushdown::require_operands(const cat::Node& node, const BitMatrix& pairs) {
  if (node.kind == Kind::Union) {
    demand(required_, node.left, (scratch_ = pairs) -= upper(node.right));
    demand(required_, node.right, (scratch_ = pairs) -= upper(node.left));
  } else if (node.kind == Kind::Inverse) {
    scratch_.assign_inverse(pairs);
    demand(required_, node.left, scratch_);
  }
}

namespace {

/// The pairs of `reads_from` whose read has no other possible source.
BitMatrix only_sources(const BitMatrix& reads_from) {
  const BitMatrix sources = reads_from.inverse();
  BitMatrix result(sources.size());
  for (std::size_t read = 0; read < sources.size(); ++read) {
    if (sources.count(read) == 1) result.add_row(read, sources, read);
  }
  return result.inverse();
}

}  // namespace

void tighten(graph::Relations& relations, Bounds& bounds) {
  constexpr int most_rounds = 4;
  for (int round = 0, changed = 1; round < most_rounds && changed > 0; ++round) {
    changed = 0;
    Pushdown pushdown(bounds, nullptr);
    pushdown.run();
    for (const Base base : {Base::ReadsFrom, Base::Coherence, Base::FenceOrder}) {
      BitMatrix may = relations.may(base) - pushdown.forbidden(base);
      BitMatrix must = relations.must(base);
      if (base == Base::ReadsFrom) {
        must = only_sources(may);
      } else {
        const BitMatrix one_way = relations.total_pairs(base) - may.inverse();
        must |= pushdown.required(base) |
                (base == Base::Coherence ? one_way & relations.must(Base::SameLocation) : one_way);
        must &= may;
      }
      changed += static_cast<int>(may != relations.may(base) || must != relations.must(base));
      relations.may(base) = std::move(may);
      relations.must(base) = std::move(must);
    }
    if (changed > 0) bounds.refresh();
  }
}

}  // namespace fenceline::solve
