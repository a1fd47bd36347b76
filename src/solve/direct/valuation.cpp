#include "solve/direct/valuation.hpp"

#include <algorithm>

#include "graph/solution.hpp"

namespace fenceline::solve {

using graph::Term;
using Kind = graph::TermNode::Kind;

Valuation::Valuation(const graph::EventGraph& graph, std::vector<Term> cone)
    : graph_(&graph), values_(graph.terms.size()), known_(graph.terms.size()), open_(std::move(cone)) {
  std::erase_if(open_, [&](Term term) {
    if (graph.terms.is_constant(term)) assume(term, graph.terms[term].value);
    return graph.terms.operands(term).empty();
  });
}

bool Valuation::assume(Term term, Value value) {
  if (is_known(term)) return values_[term] == value;
  known_[term] = 1;
  values_[term] = value;
  changed_ = true;
  return wrap(value, graph_->terms[term].range) == value;
}

bool Valuation::copy(Term target, Term source) {
  if (is_known(source)) return assume(target, wrap(values_[source], graph_->terms[target].range));
  copies_.emplace_back(target, source);
  return true;
}

std::optional<Value> Valuation::value_from_operands(Term term) const {
  const std::span<const Term> operands = graph_->terms.operands(term);
  const Kind kind = graph_->terms[term].kind;
  if (kind == Kind::Select) {
    const Term arm = operands[values_[operands[0]] != 0 ? 1 : 2];
    return is_known(operands[0]) && is_known(arm) ? std::optional(values_[arm]) : std::nullopt;
  }
  bool all_known = true;
  for (const Term operand : operands) {
    if (kind == Kind::And && is_false(operand)) return 0;
    all_known = all_known && is_known(operand);
  }
  return all_known ? std::optional(evaluate(*graph_, term, values_)) : std::nullopt;
}

bool Valuation::pass_to_operands(Term term) {
  const graph::TermNode& node = graph_->terms[term];
  const std::span<const Term> operands = graph_->terms.operands(term);
  const Value value = values_[term];
  const auto is_unknown = [&](Term operand) { return !is_known(operand); };
  switch (node.kind) {
    case Kind::Not:
      return assume(operands[0], 1 - value);
    case Kind::Select:
      return !is_known(operands[0]) || assume(operands[is_true(operands[0]) ? 1 : 2], value);
    case Kind::And:
      if (value != 0) return std::ranges::all_of(operands, [&](Term operand) { return assume(operand, 1); });
      return std::ranges::count_if(operands, is_unknown) != 1 ||
             assume(*std::ranges::find_if(operands, is_unknown), 0);
    default:
      if (node.op != Op::Equal || value == 0) return true;
      if (is_known(operands[0])) return assume(operands[1], values_[operands[0]]);
      return !is_known(operands[1]) || assume(operands[0], values_[operands[1]]);
  }
}

std::vector<Term> Valuation::awaited(std::vector<Term> roots) const {
  std::vector<bool> is_open(values_.size());
  for (const Term term : open_) {
    is_open[term] = true;
    if (is_known(term)) roots.push_back(term);
  }
  for (const auto& [target, source] : copies_) roots.push_back(source);
  std::vector<Term> variables;
  while (!roots.empty()) {
    const Term term = roots.back();
    roots.pop_back();
    if (graph_->terms[term].kind == Kind::Variable && !is_known(term)) variables.push_back(term);
    if (!is_open[term]) continue;
    is_open[term] = false;
    const std::span<const Term> operands = graph_->terms.operands(term);
    if (graph_->terms[term].kind == Kind::Select && is_known(operands[0])) {
      roots.push_back(operands[is_true(operands[0]) ? 1 : 2]);
    } else {
      roots.insert(roots.end(), operands.begin(), operands.end());
    }
  }
  return variables;
}

bool Valuation::propagate() {
  while (std::exchange(changed_, false)) {
    graph_->terms.spend(10 * open_.size());
    bool holds = true;
    std::erase_if(open_, [&](Term term) {
      if (!holds) return false;
      const std::optional<Value> value = value_from_operands(term);
      if (!value) {
        holds = !is_known(term) || pass_to_operands(term);
        return false;
      }
      // What is computed here reaches the operators later in this same pass.
      holds = !is_known(term) || values_[term] == *value;
      known_[term] = 1;
      values_[term] = *value;
      return true;
    });
    std::erase_if(copies_, [&](const auto& pending) {
      if (!is_known(pending.second)) return false;
      holds =
          holds && assume(pending.first, wrap(values_[pending.second], graph_->terms[pending.first].range));
      return true;
    });
    if (!holds) return false;
  }
  return true;
}

}  // namespace fenceline::solve
