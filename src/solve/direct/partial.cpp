#include "solve/direct/partial.hpp"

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
  for (const Base order : orders)
    (comparable[static_cast<std::size_t>(order)] = problem.relations().pairs(order)) &= scratch;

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
  const BitMatrix& sure = comparable[static_cast<std::size_t>(order)];
  if (sure.empty()) return true;
  // If the order must relate two events and one direction is ruled out, the other direction holds.
  scratch.assign_inverse(may_have(order));
  scratch.assign_complement_in(relations.total_pairs(order));
  ((scratch |= relations.must(order)) &= sure) |= has(order);
  has(order).assign_closure(scratch);
  scratch.assign_inverse(has(order));
  may_have(order) -= scratch;
  return ((scratch = has(order)) &= relations.pairs(order)).within(may_have(order));
}

bool Partial::settle(Problem& problem, BitMatrix& scratch) {
  if (!valuation.propagate()) return false;
  if (!shape_known) update_shape(problem, scratch);
  return settle_order(problem.relations(), Base::Coherence, scratch) &&
         settle_order(problem.relations(), Base::FenceOrder, scratch);
}

void Partial::undecided(Base order, BitMatrix& result) const {
  const auto index = static_cast<std::size_t>(order);
  ((result = comparable[index]) &= upper[index]) -= lower[index];
}

}  // namespace fenceline::solve
