#include "solve/z3/orders.hpp"

#include <algorithm>

namespace fenceline::solve {
namespace {

/// A group is measured by the events that each of its members can be ordered with.
constexpr std::size_t largest_small_group = 25;
constexpr std::size_t largest_medium_group = 64;

}  // namespace

OrderEncoding::OrderEncoding(Base base, Problem& problem, Sat& sat, Formulas& formulas)
    : base_(base),
      problem_(problem),
      relations_(problem.relations()),
      sat_(sat),
      formulas_(formulas),
      total_(relations_.is_total(base)) {
  const BitMatrix& may = relations_.may(base);
  const BitMatrix one_way = relations_.total_pairs(base) - may.inverse();
  open_ = may - relations_.must(base) - one_way;
  (one_way - may).for_each([&](std::size_t a, std::size_t b) { sat_.require({!comparable(a, b)}); });
  close_groups(0, largest_small_group);
}

void OrderEncoding::close_medium_groups() { close_groups(largest_small_group + 1, largest_medium_group); }

void OrderEncoding::close_groups(std::size_t smallest, std::size_t largest) {
  const BitMatrix& may = relations_.may(base_);
  for (std::size_t a = 0; a < may.size(); ++a) {
    const std::size_t others = relations_.pairs(base_).count(a);
    if (others < smallest || others > largest) continue;
    for_each_bit(may.row(a), [&](std::size_t b) { require_transitivity(a, b); });
  }
}

Literal OrderEncoding::comparable(std::size_t from, std::size_t to) {
  const graph::Event& first = problem_.graph().events[from];
  const graph::Event& second = problem_.graph().events[to];
  const bool together = base_ == Base::FenceOrder || relations_.must(Base::SameLocation).has(from, to);
  return sat_.all({formulas_.of(first.guard), formulas_.of(second.guard),
                   together ? truth : formulas_.equal(first.address, second.address)});
}

Literal OrderEncoding::edge(std::size_t from, std::size_t to) {
  if (!open_.has(from, to)) return relations_.may(base_).has(from, to) ? comparable(from, to) : falsity;
  if (total_ && to < from) return !edge(to, from);
  const auto [found, is_new] = variables_.try_emplace({from, to});
  if (is_new) found->second = sat_.fresh();
  if (is_new && !total_) sat_.require({!found->second, comparable(from, to)});
  return found->second;
}

Literal OrderEncoding::holds(std::size_t from, std::size_t to) {
  return total_ && open_.has(from, to) ? sat_.both(edge(from, to), comparable(from, to)) : edge(from, to);
}

void OrderEncoding::require_transitivity(std::size_t from, std::size_t middle) {
  const BitMatrix& may = relations_.may(base_);
  problem_.deadline().spend(100);
  for_each_bit(may.row(middle), [&](std::size_t to) {
    if (!total_) return sat_.require({!edge(from, middle), !edge(middle, to), edge(from, to)});
    // A total order is transitive if it has no cycle of three.
    if (from < middle && from < to && may.has(to, from))
      sat_.require({!edge(from, middle), !edge(middle, to), !edge(to, from)});
  });
}

Literals OrderEncoding::all_pairs() {
  Literals pairs;
  relations_.may(base_).for_each([&](std::size_t from, std::size_t to) { pairs.push_back(holds(from, to)); });
  return pairs;
}

Literals OrderEncoding::negated_path(const BitMatrix& edges, std::size_t from, std::size_t to) {
  const std::vector<std::size_t> path = edges.shortest_path(from, to);
  Literals clause;
  for (std::size_t i = 1; i < path.size(); ++i) clause.push_back(!edge(path[i - 1], path[i]));
  return clause;
}

bool OrderEncoding::extract(graph::Solution& solution) {
  const std::vector<graph::Event>& events = problem_.graph().events;
  BitMatrix related;
  related.assign_product(solution.running, solution.running);
  related &= relations_.pairs(base_);
  problem_.deadline().spend(20 * related.words());
  if (base_ == Base::Coherence) {
    (related - relations_.must(Base::SameLocation)).for_each([&](std::size_t a, std::size_t b) {
      if (solution.values[events[a].address] != solution.values[events[b].address]) related.remove(a, b);
    });
  }
  BitMatrix edges = (related & relations_.may(base_)) - open_;
  BitMatrix excluded = related - relations_.may(base_);
  for (const auto& [pair, variable] : variables_) {
    if (!related.has(pair.first, pair.second)) continue;
    const bool chosen = sat_.is_true(variable);
    (chosen ? edges : excluded).add(pair.first, pair.second);
    if (total_ && !chosen) edges.add(pair.second, pair.first);
  }

  BitMatrix& order = solution.relation(base_) = edges.closure();
  const BitMatrix faults =
      order & (total_ ? BitMatrix::identity(events.size()) : excluded | BitMatrix::identity(events.size()));
  faults.for_each([&](std::size_t from, std::size_t to) {
    Literals clause = negated_path(edges, from, to);
    clause.push_back(edge(from, to));
    sat_.require(std::move(clause));
  });
  if (!faults.empty() || !total_) return faults.empty();

  // Extend the partial order to a total one. An event has more successors than any event after it, so sorting
  // by that number keeps every pair.
  std::vector<std::pair<std::size_t, std::size_t>> rank;
  for (std::size_t id = 0; id < events.size(); ++id) rank.emplace_back(events.size() - order.count(id), id);
  order.reset(events.size());
  related.for_each([&](std::size_t a, std::size_t b) {
    if (rank[a] < rank[b]) order.add(a, b);
  });
  return true;
}

}  // namespace fenceline::solve
