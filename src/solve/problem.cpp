#include "solve/problem.hpp"

#include "solve/bounds/pushdown.hpp"
#include "solve/model_relations.hpp"

namespace fenceline::solve {
namespace {

using graph::Term;

graph::EventGraph completed(graph::EventGraph graph, const cat::Model& model, bool optimise,
                            const Deadline& deadline) {
  graph.terms.watch(deadline);
  if (optimise) narrow_addresses(graph, model, deadline);
  graph.add_initial_writes();
  return graph;
}

}  // namespace

Problem::Problem(graph::EventGraph graph, const cat::Model& model, const Options& options,
                 const Deadline& deadline, Workspace& workspace)
    : graph_(completed(std::move(graph), model, options.optimise, deadline)),
      relations_(relations_for(graph_, model, deadline)),
      dependencies_(graph_, relations_, model, options.engine == Engine::Direct ? nullptr : &workspace,
                    deadline),
      bounds_(model, graph_, relations_, deadline),
      evaluator_(std::make_unique<PartialEvaluator>(bounds_, options.optimise)),
      optimise_(options.optimise) {
  for (std::size_t base = chosen_base_count; base < base_count; ++base) {
    if (relations_.may_of[base] != relations_.must_of[base]) conditional_.push_back(static_cast<Base>(base));
  }
}

const std::vector<Domain>& Problem::domains() {
  if (!domains_) domains_ = variable_domains(graph_, bounds_);
  return *domains_;
}

void Problem::tighten() {
  if (!optimise_) return;
  solve::tighten(relations_, bounds_);
  evaluator_ = std::make_unique<PartialEvaluator>(bounds_, true);
  domains_.reset();
}

std::vector<Term> Problem::cone(const Request& request) {
  std::vector<Term> roots = request.observed.value_or(std::vector<Term>());
  roots.insert(roots.end(), {request.goal, graph::never, graph::always});
  for (const Term* term : graph_.all_terms()) roots.push_back(*term);
  for (const auto& conditions : relations_.conditions) {
    for (const auto& [pair, when] : conditions) roots.push_back(when);
  }
  return graph_.terms.cone(roots);
}

void Problem::load_conditions(PartialEvaluator& evaluator, Side side, std::span<const Value> values,
                              std::span<const std::uint8_t> known) {
  const auto is_known = [&](Term term) { return known.empty() || known[term] != 0; };
  for (const Base base : conditional_) {
    scratch_ = relations_.must(base);
    deadline().spend(scratch_.words() + 20 * relations_.conditions[static_cast<std::size_t>(base)].size());
    if (base == Base::SameLocation || base == Base::SameReference) {
      relations_.may(base).for_each([&](std::size_t a, std::size_t b) {
        const Term first = graph_.events[a].address;
        const Term second = graph_.events[b].address;
        if (is_known(first) && is_known(second) ? values[first] == values[second] : side == Side::Upper)
          scratch_.add(a, b);
      });
    }
    for (const auto& [pair, when] : relations_.conditions[static_cast<std::size_t>(base)]) {
      if (is_known(when) ? values[when] != 0 : side == Side::Upper) scratch_.add(pair.first, pair.second);
    }
    if (base == Base::RealDependency) dependencies_.keep_real(scratch_, side, values, known);
    evaluator.set(side, base, scratch_);
  }
}

bool Problem::is_consistent(const graph::Solution& solution) {
  evaluator_->set_exact(true);
  evaluator_->set_running(Side::Lower, solution.running);
  for (std::size_t base = 0; base < chosen_base_count; ++base)
    evaluator_->set(Side::Lower, static_cast<Base>(base), solution.chosen[base]);
  load_conditions(*evaluator_, Side::Lower, solution.values, {});
  return evaluator_->is_consistent() && (!dependencies_.settle(solution) || is_consistent(solution));
}

}  // namespace fenceline::solve
