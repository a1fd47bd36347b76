#include "solve/bounds/partial_evaluator.hpp"

#include <algorithm>

#include "cat/operators.hpp"

namespace fenceline::solve {
namespace {

using Kind = cat::Node::Kind;

Side opposite(Side side) { return side == Side::Lower ? Side::Upper : Side::Lower; }

}  // namespace

PartialEvaluator::PartialEvaluator(Bounds& bounds, bool shortcuts)
    : bounds_(bounds), model_(bounds.model()), shortcuts_(shortcuts) {
  changed_at_.fill(clock_);
  half(Side::Lower).slots.resize(model_.nodes.size());
}

void PartialEvaluator::touch(Inputs inputs) {
  ++clock_;
  for (std::size_t set = 0; set < changed_at_.size(); ++set)
    changed_at_[set] = (set & inputs) != 0 ? clock_ : changed_at_[set];
}

void PartialEvaluator::set_running(Side side, const BitMatrix& running) {
  if (half(side).running == running) return;
  half(side).running = running;
  half(side).both_run.assign_product(running, running);
  touch(side == Side::Lower ? given_input : absence_input);
}

void PartialEvaluator::set(Side side, Base base, const BitMatrix& relation) {
  BitMatrix& known = half(side).bases[static_cast<std::size_t>(base)];
  if (known == relation) return;
  known = relation;
  touch(side == Side::Lower ? input_of(base) : absence_input);
}

void PartialEvaluator::set_exact(bool exact) {
  if (exact == exact_) return;
  exact_ = exact;
  half(Side::Upper).slots.resize(model_.nodes.size());
  touch(absence_input);
}

bool PartialEvaluator::is_consistent() {
  return std::ranges::none_of(model_.axioms, [&](const cat::Check& axiom) { return breaks(axiom); });
}

void PartialEvaluator::keep(cat::NodeId id, Side side, const BitMatrix& result) {
  Slot& slot = half(side).slots[id];
  slot.value = &result == &bounds_.nothing() || result.empty() ? &bounds_.nothing() : &result;
  slot.stamp = clock_;
  slot.inputs = shortcuts_ ? bounds_.inputs(id) : all_inputs;
  if (side == Side::Upper && slot.inputs != 0) slot.inputs |= absence_input;
}

void PartialEvaluator::update_from_below(cat::NodeId id) {
  depth_ = 0;
  for (const cat::NodeId operand : model_.cone(id)) {
    value(operand, Side::Lower);
    value(operand, Side::Upper);
  }
  depth_ = cat::deepest_recursion;
}

void PartialEvaluator::update(cat::NodeId id, Side side) {
  if (depth_ == cat::deepest_recursion) return update_from_below(id);
  ++depth_;
  const cat::Node& node = model_.nodes[id];
  BitMatrix& storage = half(side).slots[id].storage;
  const bool is_given = !node.has_left() && !(node.kind == Kind::Base && is_chosen(node.base));
  if ((shortcuts_ || is_given) && bounds_.nature(id) != Bounds::Nature::Varying) {
    const bool as_it_is = bounds_.relations().unconditional || bounds_.nature(id) == Bounds::Nature::Empty;
    keep(id, side, as_it_is ? bounds_.must(id) : (storage = bounds_.must(id)) &= half(side).both_run);
  } else if (node.kind == Kind::Base) {
    keep(id, side, (storage = half(side).bases[static_cast<std::size_t>(node.base)]) &= half(side).both_run);
  } else if (node.in_group()) {
    std::vector<BitMatrix> solution = std::move(rounds(id, side).back());
    for (std::size_t member = node.group_begin; member < node.group_end; ++member) {
      if (shortcuts_ && bounds_.nature(cat::NodeId(member)) != Bounds::Nature::Varying) continue;
      keep(cat::NodeId(member), side,
           half(side).slots[member].storage = std::move(solution[member - node.group_begin]));
    }
  } else {
    keep(id, side, of_operator(node, side, storage));
  }
  --depth_;
}

const BitMatrix& PartialEvaluator::of_operator(const cat::Node& node, Side side, BitMatrix& storage) {
  const BitMatrix& nothing = bounds_.nothing();
  const BitMatrix& left = value(node.left, side);
  if (&left == &nothing && node.kind != Kind::Union) return nothing;
  const BitMatrix& right =
      node.has_right() ? value(node.right, node.kind == Kind::Difference ? opposite(side) : side) : left;
  if (&right == &nothing) return needs_both(node.kind) ? nothing : left;
  if (&left == &nothing) return right;
  bounds_.deadline().spend(work_of(node.kind, nothing));
  compute(model_, node, storage, left, right);
  return storage;
}

cat::Rounds PartialEvaluator::rounds(cat::NodeId id, Side side) {
  return cat::solve_group(model_, id, bounds_.nothing(), bounds_.deadline(),
                          [&](cat::NodeId operand, bool is_subtracted) -> const BitMatrix& {
                            return value(operand, is_subtracted ? opposite(side) : side);
                          });
}

}  // namespace fenceline::solve
