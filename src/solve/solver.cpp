#include "solve/solver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solve/cycles.hpp"
#include "solve/direct/engine.hpp"
#include "solve/listing.hpp"
#include "solve/symmetry.hpp"
#include "solve/z3/engine.hpp"

namespace fenceline::solve {
namespace {

using graph::Solution;
using graph::Term;

graph::EventGraph unrolled(const LoweredProgram& lowered, graph::Unrolling unrolling, const cat::Model& model,
                           const Deadline& deadline) {
  if (model.uses(Base::RealDependency) ||
      std::ranges::any_of(register_flows, [&](Base base) { return model.uses(base); }))
    unrolling.dependencies = graph::Dependencies::Tracked;
  unrolling.has_wait_order = model.uses(Base::Awaited);
  return graph::unroll(lowered, unrolling, deadline);
}

Error refusal(const Program& program, const NeedsZ3& need) {
  return program.source->error(
      {}, fmt::format("the direct engine cannot decide {}: use --engine auto or z3", need.what));
}

}  // namespace

Solver::Solver(const LoweredProgram& lowered, graph::Unrolling unrolling, const cat::Model& model,
               const Options& options, const Deadline& deadline, Workspace& workspace) try
    : options_(options),
      workspace_(workspace),
      problem_(unrolled(lowered, std::move(unrolling), model, deadline), model, options, deadline, workspace),
      replayer_(problem_.graph()) {
} catch (const NeedsZ3& need) {
  throw refusal(lowered.program(), need);
}

Solver::~Solver() = default;

Term Solver::related(cat::NodeId node, std::size_t from, std::size_t to) {
  if (!bounds().may(node).has(from, to)) return graph::never;
  if (bounds().must(node).has(from, to))
    return terms().both(graph().events[from].guard, graph().events[to].guard);
  return terms().related(node, graph::EventId(from), graph::EventId(to));
}

bool Solver::is_always_true(Term term) {
  if (!options_.optimise) return false;
  if (ranges_.empty()) ranges_ = term_ranges(graph(), model().properties.no_thin_air);
  return term < ranges_.size() && ranges_[term].least > 0;
}

void Solver::tighten() {
  if (!std::exchange(tightened_, true)) problem_.tighten();
}

bool Solver::may_have_dependency_cycle() {
  tighten();
  return solve::may_have_dependency_cycle(bounds());
}

// About as many steps as fit in the time that Z3 needs to start and answer.
std::optional<std::size_t> Solver::budget() {
  if (options_.engine == Engine::Direct) return std::nullopt;
  constexpr std::size_t effort = 2'000'000;
  const std::size_t events = graph().events.size();
  return effort / (events * events + terms().size());
}

bool Solver::search(const Request& request, const Visitor& visit) {
  if (request.goal == graph::never) return true;
  const Visitor checked = [&](const Solution& solution) {
    if (graph().approximation.is_exact()) replayer_.check(solution);
    return visit(solution);
  };
  const auto is_unbounded = [&](const graph::Variable& variable) {
    return variable.kind == graph::Variable::Kind::Read &&
           !problem_.domains()[terms()[variable.term].variable()];
  };
  // Nothing counts executions faster than the direct engine, so then it has no budget; and it must not give
  // up halfway.
  const bool counts = !request.observed;
  if (counts && std::ranges::any_of(graph().variables, is_unbounded)) tighten();
  const bool for_z3 =
      counts ? options_.engine == Engine::Auto && std::ranges::any_of(graph().variables, is_unbounded)
             : (z3_ && request.observed->empty()) || budget().value_or(SIZE_MAX) < graph().variables.size();
  if (options_.engine == Engine::Z3 || for_z3) return search_with_z3(request, checked);
  try {
    return search_directly(problem_, request, checked, counts ? std::nullopt : budget());
  } catch (const NeedsZ3& need) {
    if (options_.engine == Engine::Direct) throw refusal(graph().program(), need);
  } catch (const OverBudget&) {
  }
  return search_with_z3(request, checked);
}

bool Solver::search_with_z3(Request request, const Visitor& visit) {
  tighten();
  if (!z3_) z3_ = std::make_unique<Z3Engine>(problem_, workspace_);
  if (request.observed && options_.optimise)
    request.goal = terms().both(request.goal, symmetry_breaker(problem_, request));
  if (request.observed && !request.observed->empty()) return list_with_z3(request, visit);
  std::vector<Term> excluded;
  return z3_->search(request, visit, excluded);
}

// First come the states in which undefined values are 0, and values out of thin air are constants of the
// test.
bool Solver::list_with_z3(const Request& request, const Visitor& visit) {
  const Term zeros = undefined_values_are_zero(problem_, request);
  bool is_restricted = zeros != graph::always;
  std::vector<Term> excluded;
  const Visitor unless_arbitrary = [&](const Solution& solution) {
    const auto arbitrary = values_out_of_thin_air(problem_, solution);
    if (!arbitrary) return visit(solution);
    excluded.push_back(*arbitrary);
    return is_restricted = true;
  };
  return z3_->search({terms().both(request.goal, zeros), request.observed}, unless_arbitrary, excluded) &&
         (!is_restricted || list_the_rest(request, visit));
}

// The other states are given out if they are few, and otherwise none of them is.
bool Solver::list_the_rest(const Request& request, const Visitor& visit) {
  constexpr std::size_t few = 32;
  std::vector<Term> excluded;
  for (const std::vector<Value>& state : listed_) {
    std::vector<Term> parts;
    for (std::size_t i = 0; i < state.size(); ++i)
      parts.push_back(terms().equal(request.observed.value()[i], terms().constant(state[i])));
    excluded.push_back(terms().all(std::move(parts)));
  }
  std::ranges::sort(excluded);
  std::vector<Solution> rest;
  const Visitor collect = [&](const Solution& solution) {
    rest.push_back(solution);
    return rest.size() <= few;
  };
  left_out_values_ = !z3_->search(request, collect, excluded);
  return left_out_values_ || std::ranges::all_of(rest, visit);
}

std::optional<Solution> Solver::find(Term goal) {
  std::optional<Solution> found;
  search({goal, std::vector<Term>()}, [&](const Solution& solution) {
    found = solution;
    return false;
  });
  return found;
}

bool Solver::enumerate(Term goal, std::vector<Term> observed, const Visitor& visit) {
  // Z3 may take over from the direct engine, and find again what that has found.
  listed_.clear();
  return search({goal, observed}, [&](const Solution& solution) {
    std::vector<Value> state;
    state.reserve(observed.size());
    for (const Term term : observed) state.push_back(solution.values[term]);
    return !listed_.insert(std::move(state)).second || visit(solution);
  });
}

bool Solver::each(Term goal, const Visitor& visit) { return search({goal, std::nullopt}, visit); }

const Execution& Solver::execution_of(const Solution& solution) {
  if (!builder_) builder_.emplace(problem_);
  return builder_->build(solution);
}

}  // namespace fenceline::solve
