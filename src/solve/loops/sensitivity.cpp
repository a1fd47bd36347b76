#include "solve/loops/sensitivity.hpp"

#include <set>

namespace fenceline::solve {

using graph::never;

Sensitivity::Sensitivity(graph::EventGraph& graph) : graph_(graph), terms_(graph.terms) {
  // These fields of the graph do not count as uses of a read. They only hold the value that was read, or say
  // how an RMW's write differs from it.
  std::set<const Term*> not_uses;
  for (const graph::Step& step : graph.steps) {
    if (access_of(graph.instruction(step).operation) != nullptr) not_uses.insert(&step.result);
  }
  for (const Event& event : graph.events) {
    not_uses.insert(&event.writes_back);
    if (event.is_read()) not_uses.insert(&event.value);
    if (!event.partner) continue;
    written_[*event.partner] = event.value;
    const std::vector<graph::VariableId> inputs = terms_.variables_of({&event.value, 1});
    if (inputs == std::vector{terms_[graph.events[*event.partner].value].variable()})
      not_uses.insert(&event.value);
  }
  // Nor does the condition of a repeat count. It does say whether the loop goes round, but the guards of the
  // later events say that again.
  for (const graph::Repeat& repeat : graph.waiting.repeats) not_uses.insert(&repeat.when);
  std::vector<Term> roots;
  for (const Term* const term : graph.all_terms()) {
    if (!not_uses.contains(term)) roots.push_back(*term);
  }

  // The one variable of each term: `never` if it has none, and `always` if it has several.
  std::vector<Term> sole(terms_.size(), never);
  std::set<Term> largest(roots.begin(), roots.end());
  for (const Term term : terms_.cone(roots)) {
    if (terms_[term].kind == graph::TermNode::Kind::Variable) sole[term] = term;
    for (const Term operand : terms_.operands(term)) {
      if (sole[operand] != never)
        sole[term] = sole[term] == never || sole[term] == sole[operand] ? sole[operand] : graph::always;
    }
    if (sole[term] == graph::always)
      largest.insert(terms_.operands(term).begin(), terms_.operands(term).end());
  }
  for (const Term term : largest) {
    if (!terms_.is_constant(sole[term])) uses_[sole[term]].push_back(term);
  }
}

Term Sensitivity::makes_a_difference(std::size_t read, Term amount) {
  if (amount == never) return never;
  const auto [found, is_new] = known_.try_emplace({read, amount});
  if (!is_new) return found->second;
  const Term variable = graph_.events[read].value;
  const IntType type = terms_[variable].range;
  const auto less = [&](Term value) {
    return terms_.apply(Op::Cast, type, terms_.apply(Op::Subtract, long_type, value, amount));
  };

  std::vector<Term> actual = is_unused(read) ? std::vector<Term>() : uses_.at(variable);
  std::vector<Term> wanted = actual;
  if (const auto write = written_.find(read); write != written_.end()) {
    actual.push_back(write->second);
    wanted.push_back(less(write->second));
  }
  const Term lowered = less(variable);
  terms_.rewrite(actual, [&](Term leaf) { return leaf == variable ? lowered : leaf; });
  std::vector<Term> differences;
  for (std::size_t i = 0; i < actual.size(); ++i)
    differences.push_back(terms_.negation(terms_.equal(actual[i], wanted[i])));
  return found->second = terms_.any(std::move(differences));
}

}  // namespace fenceline::solve
