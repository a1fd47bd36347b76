#include "solve/listing.hpp"

#include <algorithm>
#include <set>

namespace fenceline::solve {
namespace {

using graph::Term;

void add_constants(const Expr& expression, std::set<Value>& constants) {
  if (expression.is_constant()) constants.insert(expression.value);
  for (const Expr& operand : expression.operands) add_constants(operand, constants);
}

std::set<Value> constants_of(graph::EventGraph& graph) {
  std::set<Value> constants = {0};
  add_constants(graph.program().condition.proposition, constants);
  add_constants(graph.program().condition.filter, constants);
  std::vector<Term> roots;
  for (const graph::Event& event : graph.events) {
    if (event.is_write()) roots.push_back(event.value);
    if (event.guard != graph::always) roots.push_back(event.guard);
  }
  for (const Term term : graph.terms.cone(roots)) {
    if (graph.terms.is_constant(term)) constants.insert(graph.terms[term].value);
  }
  return constants;
}

/// From each read to the writes whose values are computed from it.
BitMatrix data_flow(const graph::EventGraph& graph, const graph::Solution& solution) {
  BitMatrix flow(graph.events.size());
  for (std::size_t write = 0; write < graph.events.size(); ++write) {
    if (!graph.events[write].is_write() || !solution.runs(write)) continue;
    for (const graph::VariableId id : graph.terms.variables_of({&graph.events[write].value, 1})) {
      for (const graph::EventId read : graph.variables[id].events) flow.add(read, write);
    }
  }
  return flow;
}

}  // namespace

Term undefined_values_are_zero(Problem& problem, const Request& request) {
  graph::EventGraph& graph = problem.graph();
  std::vector<Term> roots = request.observed.value();
  roots.push_back(request.goal);
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    const graph::Event& event = graph.events[id];
    roots.insert(roots.end(), {event.guard, event.address});
    if (event.thread || problem.relations().may(Base::ReadsFrom).count(id) > 0) roots.push_back(event.value);
  }
  for (const graph::VariableId id : graph.terms.variables_of(roots)) {
    for (const graph::Event& event : graph.events) {
      if (graph.variables[id].kind != graph::Variable::Kind::Final) break;
      if (!event.thread && event.cells[0] == graph.variables[id].address) roots.push_back(event.value);
    }
  }
  std::vector<Term> zeros;
  for (const graph::VariableId id : graph.terms.variables_of(roots)) {
    const graph::Variable& variable = graph.variables[id];
    if (variable.kind == graph::Variable::Kind::Free && !graph.terms.is_boolean(variable.term))
      zeros.push_back(graph.terms.equal(variable.term, graph::never));
  }
  return graph.terms.all(std::move(zeros));
}

std::optional<Term> values_out_of_thin_air(Problem& problem, const graph::Solution& solution) {
  if (problem.model().properties.no_thin_air) return std::nullopt;
  graph::EventGraph& graph = problem.graph();
  const auto is_unbounded = [&](const graph::Event& event) {
    return event.is_read() && !graph.terms.is_boolean(event.value) &&
           !problem.domains()[graph.terms[event.value].variable()];
  };
  if (std::ranges::none_of(graph.events, is_unbounded)) return std::nullopt;

  const std::set<Value> constants = constants_of(graph);
  BitMatrix flow = data_flow(graph, solution);
  solution.relation(Base::ReadsFrom).for_each([&](std::size_t write, std::size_t read) {
    if (is_unbounded(graph.events[read]) && !constants.contains(solution.values[graph.events[read].value]))
      flow.add(write, read);
  });
  const auto on_cycle = (flow.closure() & BitMatrix::identity(flow.size())).first();
  if (!on_cycle) return std::nullopt;

  const std::vector<std::size_t> cycle = flow.shortest_path(on_cycle->first, on_cycle->first);
  std::vector<Term> parts;
  for (std::size_t i = 1; i < cycle.size(); ++i) {
    const graph::Event& read = graph.events[cycle[i]];
    if (!read.is_read()) continue;
    parts.push_back(graph.terms.related(problem.model().node_of(Base::ReadsFrom),
                                        graph::EventId(cycle[i - 1]), graph::EventId(cycle[i])));
    for (const Value constant : constants)
      parts.push_back(graph.terms.negation(graph.terms.equal(read.value, graph.terms.constant(constant))));
  }
  return graph.terms.all(std::move(parts));
}

}  // namespace fenceline::solve
