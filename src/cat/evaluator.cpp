#include "cat/evaluator.hpp"

#include <algorithm>

#include "cat/operators.hpp"

namespace fenceline::cat {
namespace {

using Kind = Node::Kind;

Side side_of_right(const Node& node, Side side) {
  if (node.kind != Kind::Difference) return side;
  return side == Side::Lower ? Side::Upper : Side::Lower;
}

}  // namespace

Evaluator::Evaluator(Bounds& bounds, bool shortcuts)
    : bounds_(bounds), model_(bounds.model()), shortcuts_(shortcuts) {
  changed_at_.fill(clock_);
  half(Side::Lower).slots.resize(model_.nodes.size());
}

void Evaluator::touch(Inputs inputs) {
  ++clock_;
  for (std::size_t set = 0; set < changed_at_.size(); ++set)
    changed_at_[set] = (set & inputs) != 0 ? clock_ : changed_at_[set];
}

void Evaluator::set_running(Side side, const BitMatrix& running) {
  if (half(side).running == running) return;
  half(side).running = running;
  half(side).both_run.assign_product(running, running);
  touch(side == Side::Lower ? given_input : absence_input);
}

void Evaluator::set(Side side, Base base, const BitMatrix& relation) {
  BitMatrix& known = half(side).bases[static_cast<std::size_t>(base)];
  if (known == relation) return;
  known = relation;
  touch(side == Side::Lower ? input_of(base) : absence_input);
}

void Evaluator::set_exact(bool exact) {
  if (exact == exact_) return;
  exact_ = exact;
  half(Side::Upper).slots.resize(model_.nodes.size());
  touch(absence_input);
}

bool Evaluator::is_consistent() {
  return std::ranges::none_of(model_.axioms, [&](const Check& axiom) { return breaks(axiom); });
}

void Evaluator::keep(NodeId id, Side side, const BitMatrix& result) {
  Slot& slot = half(side).slots[id];
  slot.value = &result == &bounds_.nothing() || result.empty() ? &bounds_.nothing() : &result;
  slot.stamp = clock_;
  slot.inputs = shortcuts_ ? bounds_.inputs(id) : all_inputs;
  if (side == Side::Upper && slot.inputs != 0) slot.inputs |= absence_input;
}

void Evaluator::update_from_below(NodeId id) {
  depth_ = 0;
  for (const NodeId operand : model_.cone(id)) {
    value(operand, Side::Lower);
    value(operand, Side::Upper);
  }
  depth_ = deepest_recursion;
}

void Evaluator::update(NodeId id, Side side) {
  if (depth_ == deepest_recursion) return update_from_below(id);
  ++depth_;
  const Node& node = model_.nodes[id];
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
      if (shortcuts_ && bounds_.nature(NodeId(member)) != Bounds::Nature::Varying) continue;
      keep(NodeId(member), side,
           half(side).slots[member].storage = std::move(solution[member - node.group_begin]));
    }
  } else {
    keep(id, side, of_operator(node, side, storage));
  }
  --depth_;
}

const BitMatrix& Evaluator::of_operator(const Node& node, Side side, BitMatrix& storage) {
  const BitMatrix& nothing = bounds_.nothing();
  const BitMatrix& left = value(node.left, side);
  if (&left == &nothing && node.kind != Kind::Union) return nothing;
  const BitMatrix& right = node.has_right() ? value(node.right, side_of_right(node, side)) : left;
  if (&right == &nothing) return needs_both(node.kind) ? nothing : left;
  if (&left == &nothing) return right;
  bounds_.deadline().spend(work_of(node.kind, nothing));
  compute(model_, node, storage, left, right);
  return storage;
}

std::vector<std::vector<BitMatrix>> Evaluator::rounds(NodeId id, Side side) {
  const std::size_t begin = model_.nodes[id].group_begin;
  const std::size_t end = model_.nodes[id].group_end;
  std::vector<std::vector<BitMatrix>> result = {std::vector(end - begin, bounds_.nothing())};
  do {
    std::vector<BitMatrix> next = result.back();
    for (std::size_t member = begin; member < end; ++member) {
      const Node& node = model_.nodes[member];
      const std::vector<BitMatrix>& known = node.kind == Kind::Recursive ? result.back() : next;
      const auto operand = [&](NodeId which, Side its_side) -> const BitMatrix& {
        return begin <= which && which < end ? known[which - begin] : value(which, its_side);
      };
      bounds_.deadline().spend(100 + work_of(node.kind, bounds_.nothing()));
      const BitMatrix& left = operand(node.left, side);
      compute(model_, node, next[member - begin], left,
              node.has_right() ? operand(node.right, side_of_right(node, side)) : left);
    }
    result.push_back(std::move(next));
  } while (result.back() != result[result.size() - 2]);
  return result;
}

}  // namespace fenceline::cat
