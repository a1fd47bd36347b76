#include "solve/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "solve/cycles.hpp"
#include "solve/direct/engine.hpp"
#include "solve/symmetry.hpp"
#include "solve/thin_air.hpp"
#include "solve/z3/engine.hpp"
#include "support/hash.hpp"

namespace fenceline::solve {
namespace {

using graph::Execution;
using graph::Term;

graph::EventGraph unrolled(const graph::Subject& subject, graph::Unrolling unrolling, const cat::Model& model,
                           const Deadline& deadline) {
  for (const Base base : {Base::Address, Base::Data, Base::Control, Base::RealDependency})
    unrolling.dependencies |= model.uses(base);
  return graph::unroll(subject, unrolling, deadline);
}

Error refusal(const Program& program, const NeedsZ3& need) {
  return program.source->error(
      {}, fmt::format("the direct engine cannot decide {}: use --engine auto or z3", need.what));
}

}  // namespace

Solver::Solver(const graph::Subject& subject, graph::Unrolling unrolling, const cat::Model& model,
               const Options& options, const Deadline& deadline, Workspace& workspace) try
    : options_(options),
      workspace_(workspace),
      problem_(unrolled(subject, std::move(unrolling), model, deadline), model, options, deadline, workspace),
      replayer_(problem_.graph()) {
} catch (const NeedsZ3& need) {
  throw refusal(subject.program(), need);
}

Solver::~Solver() = default;

Term Solver::related(cat::NodeId node, std::size_t from, std::size_t to) {
  if (!bounds().may(node).has(from, to)) return graph::never;
  if (bounds().must(node).has(from, to))
    return terms().both(graph().events[from].guard, graph().events[to].guard);
  return terms().related(node, graph::EventId(from), graph::EventId(to));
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
  std::vector<Term> excluded;
  const bool lists_values = request.observed && !request.observed->empty();
  return z3_->search(
      request,
      [&](const Execution& execution) {
        const auto arbitrary = lists_values ? arbitrary_values(problem_, execution) : std::nullopt;
        if (!arbitrary) return visit(execution);
        excluded.push_back(*arbitrary);
        return left_out_values_ = true;
      },
      excluded);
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
  std::unordered_set<std::vector<Value>, SequenceHash> seen;
  return search({goal, observed}, [&](const Execution& execution) {
    std::vector<Value> state;
    for (const Term term : observed) state.push_back(execution.values[term]);
    return !seen.insert(std::move(state)).second || visit(execution);
  });
}

bool Solver::each(Term goal, const Visitor& visit) { return search({goal, std::nullopt}, visit); }

cat::Evaluator& Solver::evaluate(const Execution& execution) {
  problem_.load(problem_.evaluator(), execution);
  return problem_.evaluator();
}

}  // namespace fenceline::solve
