#include "cat/evaluator.hpp"

#include <algorithm>
#include <bit>

#include "cat/operators.hpp"
#include "execution/relations.hpp"

namespace fenceline::cat {

Evaluator::Evaluator(const Model& model, const Deadline& deadline)
    : model_(model), deadline_(deadline), slots_(model.nodes.size()) {}

void Evaluator::load(const Execution& execution) {
  execution_ = &execution;
  depth_ = 0;
  const bool compares_values = slots_[model_.node_of(Base::SameValue)].value != nullptr;
  const auto has_same_values = [&] {
    return std::ranges::equal(execution.events, alike_.events, {}, &Execution::Event::value,
                              &Execution::Event::value);
  };
  if (!differ_only_in_choices(execution, alike_) || (compares_values && !has_same_values())) {
    alike_.layout = execution.layout;
    alike_.events = execution.events;
    alike_.edges = execution.edges;
    alike_.unsequenced = execution.unsequenced;
    nothing_.reset(execution.events.size());
    for (Slot& slot : slots_) slot.value = nullptr;
    varying_.clear();
  }
  Choices changed = 0;
  for (std::size_t base = 0; base < chosen_base_count; ++base) {
    assign_relation(execution, static_cast<Base>(base), scratch_);
    if (scratch_ == chosen_[base]) continue;
    std::swap(chosen_[base], scratch_);
    changed |= 1U << base;
  }
  forget(changed);
}

void Evaluator::forget(Choices changed) {
  std::erase_if(varying_, [&](NodeId id) {
    if ((slots_[id].depends_on & changed) == 0) return false;
    slots_[id].value = nullptr;
    return true;
  });
}

bool Evaluator::is_consistent() {
  return std::ranges::all_of(model_.axioms, [&](const Check& axiom) { return holds(axiom); });
}

bool Evaluator::depends_on_choices(NodeId id) {
  value(id);
  return slots_[id].depends_on != 0;
}

int Evaluator::cost_of(const Fact& fact) {
  if (!depends_on_choices(fact.node)) return 0;
  return std::popcount(slots_[fact.node].depends_on) + static_cast<int>(model_.nodes[fact.node].has_left());
}

void Evaluator::keep(NodeId id, const BitMatrix& result, Choices depends_on) {
  Slot& slot = slots_[id];
  slot.value = &result;
  slot.depends_on = depends_on;
  if (depends_on != 0) varying_.push_back(id);
}

// Many relations are empty, and those never get storage of their own.
void Evaluator::keep_scratch(NodeId id, Choices depends_on) {
  if (scratch_.empty()) return keep(id, nothing_, depends_on);
  std::swap(slots_[id].storage, scratch_);
  keep(id, slots_[id].storage, depends_on);
}

void Evaluator::compute_node(NodeId id) {
  if (depth_ == deepest_recursion) {
    // Operands first, so that none of these calls goes deep.
    depth_ = 0;
    for (const NodeId operand : model_.cone(id)) value(operand);
    depth_ = deepest_recursion;
    return;
  }
  ++depth_;
  const Node& node = model_.nodes[id];
  if (node.in_group()) {
    compute_group(id);
  } else if (node.has_left()) {
    compute_operator(id);
  } else if (node.kind == Node::Kind::Base && is_chosen(node.base)) {
    const auto base = static_cast<std::size_t>(node.base);
    keep(id, chosen_[base].empty() ? nothing_ : chosen_[base], 1U << base);
  } else if (node.kind == Node::Kind::Base) {
    deadline_.spend(work_of(Node::Kind::Sequence, nothing_));
    assign_relation(*execution_, node.base, scratch_);
    keep_scratch(id, 0);
  } else if (node.kind == Node::Kind::Tag) {
    assign_set(*execution_, node.tag, scratch_);
    keep_scratch(id, 0);
  } else {
    keep(id, nothing_, 0);
  }
  --depth_;
}

// Where one empty operand makes the result empty, the result depends only on that operand.
void Evaluator::compute_operator(NodeId id) {
  const Node& node = model_.nodes[id];
  const BitMatrix& left = value(node.left);
  const Choices of_left = slots_[node.left].depends_on;
  if (&left == &nothing_ && node.kind != Node::Kind::Union) return keep(id, nothing_, of_left);

  const NodeId second = node.has_right() ? node.right : node.left;
  const BitMatrix& right = value(second);
  const Choices of_right = slots_[second].depends_on;
  if (&right == &nothing_ && needs_both(node.kind)) return keep(id, nothing_, of_right);
  if (&right == &nothing_ || &left == &nothing_)
    return keep(id, &left == &nothing_ ? right : left, of_left | of_right);

  deadline_.spend(work_of(node.kind, nothing_));
  compute(model_, node, scratch_, left, right);
  keep_scratch(id, of_left | of_right);
}

void Evaluator::compute_group(NodeId id) {
  const std::size_t begin = model_.nodes[id].group_begin;
  const std::size_t end = model_.nodes[id].group_end;
  std::vector<BitMatrix> solution = std::move(rounds(id).back());
  Choices depends_on = 0;
  for (std::size_t member = begin; member < end; ++member) {
    const Node& node = model_.nodes[member];
    for (const NodeId operand : {node.left, node.has_right() ? node.right : node.left}) {
      if (operand < begin || operand >= end) depends_on |= slots_[operand].depends_on;
    }
  }
  for (std::size_t member = begin; member < end; ++member) {
    scratch_ = std::move(solution[member - begin]);
    keep_scratch(NodeId(member), depends_on);
  }
}

Rounds Evaluator::rounds(NodeId id) {
  return solve_group(
      model_, id, nothing_, deadline_,
      [&](NodeId operand, bool /*is_subtracted*/) -> const BitMatrix& { return value(operand); });
}

}  // namespace fenceline::cat
