#include "graph/solution.hpp"

#include <algorithm>

namespace fenceline::graph {

void Solution::evaluate_also(const EventGraph& graph, std::span<const Term> roots) {
  values.resize(graph.terms.size());
  for (const Term term : graph.terms.cone(roots)) {
    if (graph.terms[term].kind != TermNode::Kind::Variable) values[term] = evaluate(graph, term, values);
  }
}

const Stop& Solution::stop_of(const EventGraph& graph, ThreadId thread) const {
  const auto found = std::ranges::find_if(
      graph.stops, [&](const Stop& stop) { return stop.thread == thread && is_true(stop.when); });
  if (found == graph.stops.end())
    throw InternalError("an execution fails its second check: a thread has no end");
  return *found;
}

Value evaluate(const EventGraph& graph, Term term, std::span<const Value> values) {
  const TermNode& node = graph.terms[term];
  const std::span<const Term> operands = graph.terms.operands(term);
  switch (node.kind) {
    case TermNode::Kind::Apply:
      return apply(node.op, node.type, values[operands.front()], values[operands.back()]);
    case TermNode::Kind::Not:
      return 1 - values[operands[0]];
    case TermNode::Kind::And:
      return static_cast<Value>(std::ranges::all_of(operands, [&](Term part) { return values[part] != 0; }));
    case TermNode::Kind::Select:
      return values[operands[values[operands[0]] != 0 ? 1 : 2]];
    case TermNode::Kind::IsCell:
      return static_cast<Value>(graph.program().cell_at(values[operands[0]]) != nullptr);
    default:
      return node.value;
  }
}

}  // namespace fenceline::graph
