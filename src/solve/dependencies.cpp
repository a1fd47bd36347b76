#include "solve/dependencies.hpp"

#include <algorithm>

namespace fenceline::solve {
namespace {

using graph::Event;
using graph::EventId;
using graph::Term;

constexpr auto syntactic = {Base::Address, Base::Data, Base::Control};

/// The edges that lie on a cycle of themselves and `others`.
BitMatrix on_cycles(const BitMatrix& edges, const BitMatrix& others) {
  return edges & (edges | others).closure().inverse();
}

}  // namespace

RealDependencies::RealDependencies(graph::EventGraph& graph, graph::Relations& relations,
                                   const cat::Model& model, Workspace* workspace, const Deadline& deadline)
    : graph_(graph),
      relations_(relations),
      compiler_(graph, relations, workspace, deadline),
      real_(graph.events.size()),
      possible_(real_) {
  if (!model.uses(Base::RealDependency) || graph.order.edges.empty()) return;
  std::vector<cat::NodeId> other_uses = {model.ordered_chain, model.happens_before};
  for (const auto* checks : {&model.axioms, &model.flags}) {
    for (const cat::Check& check : *checks) {
      if (!model.is_about_thin_air(check)) {
        other_uses.push_back(check.node);
      } else if (checks == &model.flags || !check.when_empty) {
        is_lazy_ = false;
      }
    }
  }
  const bool on_cycles_only = !model.reachable(std::move(other_uses))[model.node_of(Base::RealDependency)];
  is_lazy_ = is_lazy_ && on_cycles_only;
  find_candidates(on_cycles_only);
  if (!is_lazy_)
    BitMatrix(possible_).for_each([&](std::size_t from, std::size_t to) { classify({from, to}, {}); });
}

void RealDependencies::find_candidates(bool on_cycles_only) {
  BitMatrix& candidates = relations_.may(Base::RealDependency);
  candidates = relations_.may(Base::Data) | relations_.may(Base::Control);
  candidates = candidates.then(graph::members_of(graph_, Tag::Write)) | relations_.may(Base::Address);
  if (on_cycles_only) candidates = on_cycles(candidates, relations_.may(Base::ReadsFrom));
  const BitMatrix backward = candidates.inverse();
  for (std::size_t id = 0; id < backward.size(); ++id) {
    if (backward.count(id) == 0) continue;
    const Event& event = graph_.events[id];
    const std::vector<Term> cone = graph_.terms.cone(std::array{event.guard, event.address, event.value});
    for_each_bit(backward.row(id), [&](std::size_t read) {
      graph_.terms.spend(200);
      if (!std::ranges::binary_search(cone, graph_.events[read].value) &&
          !graph_.order.through_exits.contains({EventId(read), EventId(id)}))
        return;
      Term when = graph::never;
      for (const Base base : syntactic) {
        if (relations_.may(base).has(read, id))
          when =
              graph_.terms.either(when, condition_of(graph_, relations_, base, EventId(read), EventId(id)));
      }
      relations_.conditions[static_cast<std::size_t>(Base::RealDependency)][{read, id}] = when;
      possible_.add(read, id);
    });
  }
  candidates = possible_;
}

void RealDependencies::classify(Pair pair, std::span<const Value> example) {
  const EventId read(pair.first);
  const EventId event(pair.second);
  if (!compiler_.is_real(read, event, {}, example)) return possible_.remove(read, event);
  Merges all;
  for (const auto& [merged, source] : compiler_.mergeable(thread_of(pair))) all.push_back(merged);
  if (all.empty() || compiler_.is_real(read, event, all, example)) return real_.add(read, event);
  conditional_.try_emplace(pair);
}

bool RealDependencies::decide(Pair pair, const Merges& merges, std::span<const Value> example) {
  std::map<Merges, bool>& known = conditional_.at(pair);
  if (const auto found = known.find(merges); found != known.end()) return found->second;
  const bool is_real =
      merges.empty() || compiler_.is_real(EventId(pair.first), EventId(pair.second), merges, example);
  decisions_.push_back({pair, merges, is_real});
  return known[merges] = is_real;
}

std::optional<Merges> RealDependencies::merges_allowed(Pair pair, std::span<const Value> values,
                                                       std::span<const std::uint8_t> known) {
  const auto is_known = [&](Term term) { return known.empty() || known[term] != 0; };
  Merges merges;
  for (const auto& [merged, source] : compiler_.mergeable(thread_of(pair))) {
    const Event& read = graph_.events[merged];
    const Term earlier = graph_.events[source].value;
    if (!is_known(read.guard)) return std::nullopt;
    if (values[read.guard] == 0) continue;
    if (!is_known(read.value) || !is_known(earlier)) return std::nullopt;
    if (values[read.value] == wrap(values[earlier], graph_.terms[read.value].range)) merges.push_back(merged);
  }
  return merges;
}

Term RealDependencies::applies(const Decision& decision) {
  graph::Terms& terms = graph_.terms;
  std::vector<Term> parts;
  for (const auto& [merged, source] : compiler_.mergeable(thread_of(decision.pair))) {
    const Event& read = graph_.events[merged];
    const Term earlier = terms.apply(Op::Cast, terms[read.value].range, graph_.events[source].value);
    const Term agrees = terms.both(read.guard, terms.equal(read.value, earlier));
    parts.push_back(std::ranges::binary_search(decision.merges, merged) ? agrees : terms.negation(agrees));
  }
  return terms.all(std::move(parts));
}

void RealDependencies::keep_real(BitMatrix& pairs, Side side, std::span<const Value> values,
                                 std::span<const std::uint8_t> known) {
  pairs &= possible_;
  std::vector<Pair> kept;
  for (const auto& [pair, by_merges] : conditional_) {
    graph_.terms.spend(100);
    const Term runs = graph_.events[pair.second].guard;
    const bool is_off = (known.empty() || known[runs] != 0) && values[runs] == 0;
    if (is_off || !pairs.has(pair.first, pair.second)) continue;
    const std::optional<Merges> merges = merges_allowed(pair, values, known);
    if (!merges || (is_lazy_ && !by_merges.contains(*merges))) continue;
    if (decide(pair, *merges, values)) {
      kept.push_back(pair);
    } else {
      pairs.remove(pair.first, pair.second);
    }
  }
  if (side == Side::Upper) return;
  pairs &= real_;
  for (const auto& [read, event] : kept) pairs.add(read, event);
}

BitMatrix RealDependencies::present_in(const graph::Solution& solution) const {
  BitMatrix present(real_.size());
  const auto& conditions = relations_.conditions[static_cast<std::size_t>(Base::RealDependency)];
  graph_.terms.spend(20 * conditions.size());
  for (const auto& [pair, when] : conditions) {
    if (solution.runs(pair.first) && solution.runs(pair.second) && solution.is_true(when))
      present.add(pair.first, pair.second);
  }
  return present;
}

std::vector<RealDependencies::Pair> RealDependencies::real_in(const graph::Solution& solution) {
  if (real_.empty() && conditional_.empty()) return {};
  BitMatrix present = present_in(solution);
  keep_real(present, Side::Lower, solution.values, {});
  std::vector<Pair> pairs;
  present.for_each([&](std::size_t read, std::size_t event) { pairs.emplace_back(read, event); });
  return pairs;
}

bool RealDependencies::settle(const graph::Solution& solution) {
  if (!is_lazy_ || possible_ == real_) return false;
  bool found_real = false;
  const BitMatrix open =
      on_cycles(present_in(solution) & possible_, solution.relation(Base::ReadsFrom)) - real_;
  open.for_each([&](std::size_t read, std::size_t event) {
    const Pair pair(read, event);
    if (!is_conditional(pair)) classify(pair, solution.values);
    const std::size_t before = decisions_.size();
    const bool is_real_here =
        is_conditional(pair) &&
        decide(pair, merges_allowed(pair, solution.values, {}).value(), solution.values);
    found_real = found_real || is_always_real(pair) || (is_real_here && decisions_.size() > before);
  });
  return found_real;
}

}  // namespace fenceline::solve
