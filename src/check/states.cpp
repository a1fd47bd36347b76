#include "check/states.hpp"

#include <algorithm>

#include "check/findings/narrator.hpp"
#include "check/goals.hpp"

namespace fenceline::checks {
namespace {

bool satisfies(const graph::EventGraph& graph, const Execution& execution, std::vector<Value>& scratch) {
  scratch.clear();
  for (const Term term : graph.observed) scratch.push_back(execution.values[term]);
  return graph.program().condition.proposition.evaluate(scratch) != 0;
}

void store(std::vector<std::pair<State, bool>> found, const Program& program, Result& result) {
  std::ranges::sort(found);
  for (auto& [state, satisfied] : found) {
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (result.variables[i].is_pointer && state[i] != 0)
        result.addresses[state[i]] = value_text(program, state[i], long_type);
    }
    result.states.push_back(std::move(state));
    result.satisfies.push_back(satisfied);
  }
}

}  // namespace

Result blank_result(const Context& context) {
  const Program& program = context.program;
  Result result{program.source->name(), program.name, context.model.name,
                program.source->flat_text(program.condition.span), program.condition.quantifier};
  for (const Observable& observed : program.condition.observed) {
    if (observed.listed)
      result.variables.push_back(
          {observed.name, observed.thread.has_value(), !observed.type.is_signed, observed.is_pointer});
  }
  for (const cat::Check& flag : context.model.flags) {
    if (flag.is_undefined_unless && std::ranges::count(result.undefined_flags, flag.name) == 0)
      result.undefined_flags.push_back(flag.name);
  }
  result.is_khronos = program.language == Language::Khronos;
  result.notes = result.translation_notes = context.lowered.translation().notes;
  return result;
}

bool list_states(const Context& context, Solver& solver, Result& result, std::optional<Execution>& settling) {
  const Condition& condition = context.program.condition;
  std::vector<Term> listed;
  for (std::size_t i = 0; i < condition.observed.size(); ++i) {
    if (condition.observed[i].listed) listed.push_back(solver.graph().observed[i]);
  }
  std::vector<std::pair<State, bool>> found;
  std::vector<Value> scratch;
  const auto visit = [&](const Execution& execution) {
    result.states_capped = found.size() == context.options.max_states;
    if (result.states_capped) return false;
    auto& [state, satisfied] =
        found.emplace_back(State(listed.size()), satisfies(solver.graph(), execution, scratch));
    std::ranges::transform(listed, state.begin(), [&](Term term) { return execution.values[term]; });
    if (!settling && satisfied != (condition.quantifier == Quantifier::Forall)) settling = execution;
    if (context.options.progress && found.size() % 256 == 0)
      context.options.progress({"states", solver.graph().events.size(), found.size()});
    return true;
  };
  try {
    solver.enumerate(finishes(solver), listed, visit);
  } catch (...) {
    store(std::move(found), context.program, result);
    throw;
  }
  store(std::move(found), context.program, result);
  return !result.states_capped;
}

void count_executions(Solver& solver, Result& result) {
  std::uint64_t all = 0;
  std::uint64_t satisfying = 0;
  std::vector<Value> scratch;
  solver.each(finishes(solver), [&](const Execution& execution) {
    satisfying += static_cast<std::uint64_t>(satisfies(solver.graph(), execution, scratch));
    return ++all != 0;
  });
  result.executions = all;
  result.satisfying_executions = satisfying;
}

void answer_queries(const Context& context, Solver& solver, Result& result) {
  std::optional<cat::Model> no_chains;
  std::optional<Solver> without_chains;
  for (std::size_t i = 0; i < result.queries.size(); ++i) {
    const Expectation& expectation = context.program.expectations[i];
    if (!expectation.supported) continue;
    if (expectation.no_chains && !no_chains) {
      ModelOptions options = context.model.options;
      options.variants.emplace_back("nochains");
      no_chains = cat::compile(context.model.source, options, context.model.origin);
      without_chains.emplace(context.lowered, graph::Unrolling(), *no_chains, context.options,
                             context.deadline, context.workspace);
    }
    Solver& asked = expectation.no_chains ? *without_chains : solver;
    Term goal = expectation.race ? is_raised(asked, "race") : graph::always;
    if (expectation.race == false) goal = asked.terms().negation(goal);
    result.queries[i].satisfiable =
        asked.find(asked.terms().both(goal, finishes(asked))) ? Verdict::Yes : Verdict::No;
  }
}

}  // namespace fenceline::checks
