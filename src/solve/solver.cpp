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

using graph::Execution;
using graph::Term;

graph::EventGraph unrolled(const LoweredProgram& lowered, graph::Unrolling unrolling, const cat::Model& model,
                           const Deadline& deadline) {
  for (const Base base : {Base::Address, Base::Data, Base::Control, Base::RealDependency})
    unrolling.dependencies |= model.uses(base);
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
  const Visitor checked = [&](const Execution& execution) {
    if (graph().leaps.empty() && graph().blurred.empty()) replayer_.check(execution);
    return visit(execution);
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
  const Visitor unless_arbitrary = [&](const Execution& execution) {
    const auto arbitrary = values_out_of_thin_air(problem_, execution);
    if (!arbitrary) return visit(execution);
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
  std::vector<Execution> rest;
  const Visitor collect = [&](const Execution& execution) {
    rest.push_back(execution);
    return rest.size() <= few;
  };
  left_out_values_ = !z3_->search(request, collect, excluded);
  return left_out_values_ || std::ranges::all_of(rest, visit);
}

// The engines lean on the bounds, so a witness also goes through an evaluator that takes nothing from them.
void Solver::check_again(const Execution& execution, Term goal) {
  cat::Evaluator plain(bounds(), false);
  problem_.load(plain, execution);
  std::vector<Value> values = execution.values;
  for (const Term term : terms().cone({&goal, 1})) {
    const graph::TermNode& node = terms()[term];
    if (node.kind == graph::TermNode::Kind::Related) {
      values[term] =
          static_cast<Value>(plain.value(cat::NodeId(node.relation())).has(node.from(), node.to()));
    } else if (node.kind != graph::TermNode::Kind::Variable) {
      values[term] = graph::evaluate(graph(), term, values);
    }
  }
  if (!plain.is_consistent() || values[goal] == 0)
    throw InternalError("an execution fails its second check: the model does not allow it");
}

std::optional<Execution> Solver::find(Term goal) {
  std::optional<Execution> found;
  search({goal, std::vector<Term>()}, [&](const Execution& execution) {
    found = execution;
    return false;
  });
  if (found) check_again(*found, goal);
  return found;
}

bool Solver::enumerate(Term goal, std::vector<Term> observed, const Visitor& visit) {
  // Z3 may take over from the direct engine, and find again what that has found.
  listed_.clear();
  return search({goal, observed}, [&](const Execution& execution) {
    std::vector<Value> state;
    for (const Term term : observed) state.push_back(execution.values[term]);
    return !listed_.insert(std::move(state)).second || visit(execution);
  });
}

bool Solver::each(Term goal, const Visitor& visit) { return search({goal, std::nullopt}, visit); }

cat::Evaluator& Solver::evaluate(const Execution& execution) {
  problem_.load(problem_.evaluator(), execution);
  return problem_.evaluator();
}

}  // namespace fenceline::solve
