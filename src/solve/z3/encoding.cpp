#include "solve/z3/encoding.hpp"

#include <algorithm>

namespace fenceline::solve {

using graph::Event;
using graph::EventId;
using graph::Term;
using graph::Variable;

Encoding::Encoding(Problem& problem, Workspace& workspace)
    : problem_(problem),
      graph_(problem.graph()),
      relations_(problem.relations()),
      sat_(workspace, problem.deadline()),
      formulas_(graph_, sat_, problem.optimise() ? std::span(problem.domains()) : std::span<const Domain>(),
                [this](const graph::TermNode& node) {
                  return holds({cat::NodeId(node.relation()), node.from(), node.to()});
                }),
      coherence_(Base::Coherence, problem, sat_, formulas_),
      fence_order_(Base::FenceOrder, problem, sat_, formulas_),
      sources_(graph_.events.size()) {
  for (const Event& event : graph_.events) running_.push_back(formulas_.of(event.guard));
  const BitMatrix read_from = relations_.may(Base::ReadsFrom).inverse();
  for (const Variable& variable : graph_.variables) encode_variable(variable, read_from);
  for (const Term assumption : graph_.assumptions) sat_.require({formulas_.of(assumption)});
}

void Encoding::close_medium_groups() {
  coherence_.close_medium_groups();
  fence_order_.close_medium_groups();
}

void Encoding::encode_variable(const Variable& variable, const BitMatrix& read_from) {
  if (variable.kind == Variable::Kind::Final) encode_final(variable);
  if (variable.kind != Variable::Kind::Read && variable.kind != Variable::Kind::Choice) return;
  sat_.require({formulas_.of(variable.guard), formulas_.is(variable.term, 0)});
  if (variable.kind == Variable::Kind::Choice) choices_.push_back(formulas_.of(variable.term));
  for (const EventId read : variable.events) encode_read(read, read_from);
}

void Encoding::encode_read(EventId read, const BitMatrix& read_from) {
  const Event& event = graph_.events[read];
  const std::size_t count = read_from.count(read);
  Literals options;
  for_each_bit(read_from.row(read), [&](std::size_t write) {
    // An only source, or the second of two, needs no variable: it is chosen if the read runs and no other
    // source is.
    const bool is_implied = count == 1 || (count == 2 && !options.empty());
    const Literal chosen = is_implied ? sat_.both(runs(read), !sat_.any(options)) : sat_.fresh();
    options.push_back(chosen);
    sources_[read].emplace_back(write, chosen);
    sat_.require({!chosen, runs(read)});
    sat_.require({!chosen, runs(write)});
    sat_.require({!chosen, base_literal(Base::SameLocation, write, read)});
    formulas_.require_copy(chosen, event.value, graph_.events[write].value);
  });
  std::vector<std::pair<Term, Literal>> values;
  for (const auto& [write, chosen] : sources_[read]) values.emplace_back(graph_.events[write].value, chosen);
  if (count > 2) formulas_.require_origin(runs(read), event.value, values);
  if (count > 2) sat_.at_most_one(options);
  options.push_back(!runs(read));
  sat_.require(std::move(options));
}

void Encoding::encode_final(const Variable& variable) {
  Literals options;
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    const Event& write = graph_.events[id];
    if (!write.is_write() || !std::ranges::binary_search(write.cells, variable.address)) continue;
    const Literal last = options.emplace_back(sat_.fresh());
    sat_.require({!last, runs(id)});
    sat_.require({!last, formulas_.is(write.address, variable.address)});
    for_each_bit(relations_.may(Base::Coherence).row(id), [&](std::size_t other) {
      sat_.require({!last, !coherence_.holds(id, other)});
    });
    formulas_.require_copy(last, variable.term, write.value);
  }
  choices_.insert(choices_.end(), options.begin(), options.end());
  sat_.at_most_one(options);
  sat_.require(std::move(options));
}

Literal Encoding::base_literal(Base base, std::size_t from, std::size_t to) {
  if (base == Base::ReadsFrom)
    return std::ranges::lower_bound(sources_[to], from, {}, &Sources::value_type::first)->second;
  if (is_chosen(base)) return (base == Base::Coherence ? coherence_ : fence_order_).holds(from, to);
  const Term when = condition_of(graph_, relations_, base, EventId(from), EventId(to));
  return sat_.all({runs(from), runs(to), formulas_.of(when)});
}

Literal Encoding::holds(const cat::Fact& fact) {
  Bounds& bounds = problem_.bounds();
  if (!bounds.may(fact.node).has(fact.from, fact.to)) return falsity;
  const cat::Node& node = problem_.model().nodes[fact.node];
  const bool is_base = node.kind == cat::Node::Kind::Base;
  if (is_base && is_chosen(node.base)) return base_literal(node.base, fact.from, fact.to);
  if (bounds.must(fact.node).has(fact.from, fact.to)) return sat_.both(runs(fact.from), runs(fact.to));
  if (!is_base) return variable_for(fact);
  const RealDependencies& dependencies = problem_.dependencies();
  if (node.base != Base::RealDependency || dependencies.is_always_real({fact.from, fact.to}))
    return base_literal(node.base, fact.from, fact.to);
  if (!dependencies.is_conditional({fact.from, fact.to})) return falsity;
  return sat_.both(base_literal(node.base, fact.from, fact.to), variable_for(fact));
}

Literal Encoding::variable_for(const cat::Fact& fact) {
  const auto [found, is_new] = facts_.try_emplace(fact.key());
  if (is_new) found->second = sat_.fresh();
  return found->second;
}

void Encoding::learn_decisions() {
  RealDependencies& dependencies = problem_.dependencies();
  for (; decisions_learned_ < dependencies.decisions().size(); ++decisions_learned_) {
    const RealDependencies::Decision& decision = dependencies.decisions()[decisions_learned_];
    const Literal is_real = variable_for(
        {problem_.model().node_of(Base::RealDependency), decision.pair.first, decision.pair.second});
    sat_.require({!formulas_.of(dependencies.applies(decision)), decision.is_real ? is_real : !is_real});
  }
}

Literals Encoding::identifying() {
  Literals result = choices_;
  result.insert(result.end(), running_.begin(), running_.end());
  for (const Sources& sources : sources_) {
    for (const auto& [write, chosen] : sources) result.push_back(chosen);
  }
  for (OrderEncoding* order : {&coherence_, &fence_order_})
    std::ranges::copy(order->all_pairs(), std::back_inserter(result));
  return result;
}

bool Encoding::extract(std::span<const Term> cone, graph::Solution& solution) {
  solution.values.resize(graph_.terms.size());
  for (const Term term : cone) {
    const bool is_variable = graph_.terms[term].kind == graph::TermNode::Kind::Variable;
    solution.values[term] = is_variable ? formulas_.value(term) : evaluate(graph_, term, solution.values);
  }
  solution.running.reset(graph_.events.size());
  solution.relation(Base::ReadsFrom).reset(graph_.events.size());
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    if (!solution.is_true(graph_.events[id].guard)) continue;
    solution.running.add(id, id);
    if (!graph_.events[id].is_read()) continue;
    const Value value = solution.values[graph_.events[id].value];
    const auto source = std::ranges::find_if(sources_[id], [&](const auto& option) {
      const Value written = solution.values[graph_.events[option.first].value];
      return wrap(written, graph_.terms[graph_.events[id].value].range) == value &&
             sat_.is_true(option.second);
    });
    if (source == sources_[id].end()) throw InternalError("Z3 and the event graph disagree about a value");
    solution.relation(Base::ReadsFrom).add(source->first, id);
  }
  const bool coherent = coherence_.extract(solution);
  return fence_order_.extract(solution) && coherent;
}

}  // namespace fenceline::solve
