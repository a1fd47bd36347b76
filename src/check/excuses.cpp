#include "check/excuses.hpp"

#include <algorithm>

#include "check/faults.hpp"

namespace fenceline::checks {

Fault::Site Excuses::site_of(const Origin& origin, bool writes) const {
  Fault::Site site{{as_typed(origin.span.begin)}, writes};
  for (const Span call : origin.calls) site.offsets.push_back(as_typed(call.begin));
  return site;
}

Fault Excuses::fault_of(const graph::EventGraph& graph, const graph::Failure& failure) const {
  return {"assert_fails", {site_of(graph.instruction(graph.steps[failure.step]).origin, false)}};
}

Fault Excuses::fault_of(const graph::EventGraph& graph, const std::string& flag, Pair pair) const {
  Fault fault{flag};
  for (const std::size_t id : {pair.first, pair.second}) {
    const Event& event = graph.events[id];
    if (!event.thread) continue;
    const Origin& origin = graph.lowered->instruction(*event.thread, event.instruction).origin;
    fault.sites.insert(site_of(origin, event.is_write()));
  }
  return fault;
}

Term Excuses::leave_a_fault(Solver& solver, const std::string& question) const {
  if (std::ranges::count(faults, question, &Fault::question) == 0) return graph::always;
  if (question == "assert_fails") return any_failure(solver.graph(), failures_left(solver));
  std::vector<Term> ways;
  for (const cat::Check& flag : solver.model().flags) {
    if (flag.name != question || flag.when_empty) continue;
    solver.bounds().may(flag.node).for_each([&](std::size_t from, std::size_t to) {
      if (!faults.contains(fault_of(solver.graph(), question, {from, to})))
        ways.push_back(solver.related(flag.node, from, to));
    });
  }
  return solver.terms().any(std::move(ways));
}

std::vector<graph::Failure> Excuses::failures_left(Solver& solver) const {
  std::vector<graph::Failure> failures = failures_of(solver);
  std::erase_if(failures,
                [&](const graph::Failure& one) { return faults.contains(fault_of(solver.graph(), one)); });
  return failures;
}

std::vector<Excuses::Pair> Excuses::pairs_left(Solver& solver, const Execution& execution,
                                               const cat::Check& flag) const {
  std::vector<Pair> pairs;
  if (flag.when_empty) return pairs;
  solver.evaluate(execution).value(flag.node).for_each([&](std::size_t from, std::size_t to) {
    if (faults.empty() || !faults.contains(fault_of(solver.graph(), flag.name, {from, to})))
      pairs.emplace_back(from, to);
  });
  return pairs;
}

std::set<Fault> Excuses::faults_left(Solver& solver, const Execution& execution,
                                     const std::string& question) const {
  const graph::EventGraph& graph = solver.graph();
  if (question == "assert_fails")
    return {fault_of(graph, first_failure(solver, execution, failures_left(solver)))};
  std::set<Fault> found;
  for (const cat::Check& flag : solver.model().flags) {
    if (flag.name != question) continue;
    for (const Pair& pair : pairs_left(solver, execution, flag)) {
      Fault fault = fault_of(graph, question, pair);
      const Event& event = graph.events[pair.first];
      const Cell* const cell =
          event.is_access() ? graph.program().cell_at(execution.values[event.address]) : nullptr;
      if (cell != nullptr) fault.variable = cell->name;
      found.insert(std::move(fault));
    }
  }
  return found;
}

}  // namespace fenceline::checks
