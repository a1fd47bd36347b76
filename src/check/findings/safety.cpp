// Outcomes, failed assertions and raised flags, in words.

#include <fmt/format.h>

#include <algorithm>

#include "check/faults.hpp"
#include "check/findings/findings.hpp"
#include "check/findings/narrator.hpp"
#include "check/findings/race_causes.hpp"

namespace fenceline::checks {
namespace {

std::string failure_text(const Narrator& narrator, const graph::Failure& failure) {
  const graph::Step& step = narrator.graph.steps[failure.step];
  const Origin& origin = narrator.graph.instruction(step).origin;
  const bool is_null =
      failure.address != graph::never && narrator.execution.values[failure.address] < object_stride / 2;
  // By `Assert::Kind`.
  constexpr auto faults = std::to_array<std::string_view>({"fails", "divides by zero", "goes out of bounds",
                                                           "goes through a null pointer",
                                                           "has a mask that leaves out its caller"});
  const std::string_view fault =
      !failure.reason.empty() ? failure.reason
      : failure.kind == Assert::Kind::Undefined
          ? std::get<Assert>(narrator.graph.instruction(step).operation).reason
          : faults[static_cast<std::size_t>(is_null ? Assert::Kind::NullPointer : failure.kind)];
  return fmt::format("{}: {} {} on {}", narrator.thread(step.thread),
                     narrator.graph.program().source->flat_text(origin.span), fault, narrator.place(origin));
}

std::string access_text(const Narrator& narrator, std::size_t id) {
  const Event& event = narrator.graph.events[id];
  if (!event.thread || !event.is_access()) return narrator.event(id);
  return fmt::format("{} {} {} ({})", narrator.thread_of(id), event.is_write() ? "writes" : "reads",
                     narrator.cell(id).name, narrator.place(narrator.origin(id)));
}

}  // namespace

Finding outcome_finding(Solver& solver, const Execution& execution) {
  Finding finding{"holds", {}, Narrator(solver, execution).witness()};
  std::string state;
  for (const auto& [name, value] : finding.witness.state) state += fmt::format(" {}={}", name, value);
  if (!state.empty()) finding.lines.push_back("an execution ends with" + state);
  return finding;
}

Finding assertion_finding(Solver& solver, const Execution& execution, const Excuses& excuses) {
  const Narrator narrator(solver, execution);
  const graph::EventGraph& graph = solver.graph();
  const graph::Failure failure = first_failure(solver, execution, excuses.failures_left(solver));
  // The culprits are the reads that the failed test is computed from; failing that, those that led to it.
  const graph::Step& step = graph.steps[failure.step];
  std::vector<graph::VariableId> inputs = graph.terms.variables_of(std::array{step.success, failure.address});
  if (inputs.empty()) inputs = graph.terms.variables_of({&failure.when, 1});
  std::vector<std::size_t> culprits;
  for (const graph::VariableId id : inputs)
    culprits.insert(culprits.end(), graph.variables[id].events.begin(), graph.variables[id].events.end());
  return {"assert_fails", {failure_text(narrator, failure)}, narrator.witness(culprits)};
}

Finding flag_finding(const Context& context, const graph::Unrolling& unrolling, Solver& solver,
                     const Execution& execution, const std::string& flag, const Excuses& excuses) {
  const Narrator narrator(solver, execution);
  for (const cat::Check& check : solver.model().flags) {
    if (check.name != flag) continue;
    const std::vector<Excuses::Pair> pairs = excuses.pairs_left(solver, execution, check);
    if (pairs.empty()) continue;
    const auto [first, second] = pairs.front();
    Finding finding{flag, {}, narrator.witness({first, second}, {{flag, first, second, true}})};
    if (flag != "race" || first == second) {
      finding.lines = {fmt::format("{} is raised by {}{}", flag, narrator.event(first),
                                   first == second ? "" : " and " + narrator.event(second))};
      return finding;
    }
    finding.lines = {fmt::format("{} and {}, and nothing orders them", access_text(narrator, first),
                                 access_text(narrator, second))};
    if (context.diagnoses)
      std::ranges::move(race_causes(context, unrolling, narrator, {check.node, first, second}),
                        std::back_inserter(finding.lines));
    return finding;
  }
  return {flag, {fmt::format("{} is raised by an execution as a whole", flag)}, narrator.witness()};
}

}  // namespace fenceline::checks
