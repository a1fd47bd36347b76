#include "solve/direct/partial.hpp"

#include <algorithm>

namespace fenceline::solve {

using graph::Event;

Partial::Partial(Problem& problem, std::vector<graph::Term> cone)
    : valuation(problem.graph(), std::move(cone)), running(problem.graph().events.size()), may_run(running) {
  for (std::size_t base = 0; base < chosen_base_count; ++base) {
    lower[base] = running;
    upper[base] = problem.relations().may_of[base];
  }
}

void Partial::update_shape(Problem& problem, BitMatrix& scratch) {
  const std::vector<Event>& events = problem.graph().events;
  shape_known = true;
  may_run.reset(events.size());
  for (std::size_t id = 0; id < events.size(); ++id) {
    if (valuation.is_false(events[id].guard)) continue;
    may_run.add(id, id);
    if (valuation.is_true(events[id].guard)) running.add(id, id);
    shape_known = shape_known && running.has(id, id) && valuation.is_known(events[id].address);
  }
  scratch.assign_product(running, running);
  for (const Base order : orders) (comparable[unsettle(order)] = problem.relations().pairs(order)) &= scratch;

  BitMatrix& writes = comparable[static_cast<std::size_t>(Base::Coherence)];
  ((scratch = writes) -= problem.relations().must(Base::SameLocation))
      .for_each([&](std::size_t a, std::size_t b) {
        const graph::Term first = events[a].address;
        const graph::Term second = events[b].address;
        const bool same = valuation.is_known(first) && valuation.is_known(second) &&
                          valuation.values()[first] == valuation.values()[second];
        if (!same) writes.remove(a, b);
      });
}

bool Partial::settle_order(const graph::Relations& relations, Base order, BitMatrix& scratch) {
  const auto index = static_cast<std::size_t>(order);
  if (is_settled_[index] || comparable[index].empty()) return true;
  // If the order must relate two events and one direction is ruled out, the other direction holds.
  scratch.assign_inverse(upper[index]);
  scratch.assign_complement_in(relations.total_pairs(order));
  ((scratch |= relations.must(order)) &= comparable[index]) |= lower[index];
  lower[index].assign_closure(scratch);
  scratch.assign_inverse(lower[index]);
  upper[index] -= scratch;
  is_settled_[index] = true;
  scratch.assign_intersection(lower[index], relations.pairs(order));
  return scratch.within(upper[index]);
}

bool Partial::settle(Problem& problem, BitMatrix& scratch) {
  if (!valuation.propagate()) return false;
  if (!shape_known) update_shape(problem, scratch);
  return settle_order(problem.relations(), Base::Coherence, scratch) &&
         settle_order(problem.relations(), Base::FenceOrder, scratch);
}

void Partial::undecided(Base order, BitMatrix& result) const {
  const auto index = static_cast<std::size_t>(order);
  result.assign_intersection(comparable[index], upper[index]);
  result -= lower[index];
}

std::size_t Partial::open_pairs(BitMatrix& scratch) const {
  std::size_t count = 0;
  for (const Base order : orders) {
    if (comparable[static_cast<std::size_t>(order)].empty()) continue;
    undecided(order, scratch);
    if (!scratch.empty()) count += scratch.count();
  }
  return count;
}

std::optional<graph::VariableId> Partial::unknown_read(const graph::EventGraph& graph) const {
  for (std::size_t id = 0; id < graph.variables.size(); ++id) {
    const graph::Variable& variable = graph.variables[id];
    if (variable.kind == graph::Variable::Kind::Read && !valuation.is_known(variable.term))
      return graph::VariableId(id);
  }
  return std::nullopt;
}

bool Partial::has_few_completions(const graph::EventGraph& graph, std::size_t open_pairs) const {
  constexpr std::size_t few = 8;
  // A value that has to be guessed can have any number of completions.
  if (!shape_known || (unchosen.empty() && unknown_read(graph))) return false;
  std::size_t completions = std::size_t{1} << std::min(open_pairs / 2, few);
  const BitMatrix& sources = upper[static_cast<std::size_t>(Base::ReadsFrom)];
  for (const graph::VariableId id : unchosen) {
    if (completions > few) break;
    std::size_t options = 0;
    for (const graph::EventId read : graph.variables[id].events) {
      for (std::size_t write = 0; write < sources.size(); ++write)
        options += static_cast<std::size_t>(sources.has(write, read));
    }
    completions *= std::max<std::size_t>(options, 2);
  }
  return completions <= few;
}

}  // namespace fenceline::solve
