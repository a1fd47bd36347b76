// A write really depends on a read if, for some values of the thread's other reads, another value of that
// read would leave the thread without a write of that value to that address. A read really depends on one
// that can change its address. Trying the values near an execution's own settles nearly every real
// dependency; the rest, and every false one, take Z3.

#include "solve/dependencies.hpp"

#include <algorithm>

#include "solve/z3/formulas.hpp"

namespace fenceline::solve {
namespace {

using graph::Event;
using graph::EventId;
using graph::Term;
using graph::TermNode;

constexpr auto syntactic = {Base::Address, Base::Data, Base::Control};

/// The edges that lie on a cycle of themselves and `others`.
BitMatrix on_cycles(const BitMatrix& edges, const BitMatrix& others) {
  return edges & (edges | others).closure().inverse();
}

/// Whether a model can tell that `sdep` lacks a pair.
bool notices_absence(const cat::Model& model) {
  std::vector<cat::NodeId> roots;
  for (const cat::Check& flag : model.flags) roots.push_back(flag.node);
  for (const cat::Check& axiom : model.axioms) {
    if (!axiom.when_empty) roots.push_back(axiom.node);
  }
  for (const cat::Node& node : model.nodes) {
    if (node.kind == cat::Node::Kind::Difference) roots.push_back(node.right);
  }
  return model.reachable(std::move(roots))[model.node_of(Base::RealDependency)];
}

}  // namespace

RealDependencies::RealDependencies(graph::EventGraph& graph, graph::Relations& relations,
                                   const cat::Model& model, Workspace* workspace, const Deadline& deadline)
    : graph_(graph),
      relations_(relations),
      workspace_(workspace),
      deadline_(deadline),
      real_(graph.events.size()),
      possible_(real_) {
  if (!model.uses(Base::RealDependency) || graph.edges.empty()) return;
  find_candidates();
  if (possible_.empty() || !notices_absence(model)) return;
  BitMatrix(possible_).for_each(
      [&](std::size_t read, std::size_t event) { decide(EventId(read), EventId(event), {}); });
}

void RealDependencies::find_candidates() {
  BitMatrix& candidates = relations_.may(Base::RealDependency);
  candidates = relations_.may(Base::Data) | relations_.may(Base::Control);
  candidates = candidates.then(graph::members_of(graph_, Tag::Write)) | relations_.may(Base::Address);
  const BitMatrix backward = on_cycles(candidates, relations_.may(Base::ReadsFrom)).inverse();
  for (std::size_t id = 0; id < backward.size(); ++id) {
    if (backward.count(id) == 0) continue;
    const Event& event = graph_.events[id];
    const std::vector<Term> cone = graph_.terms.cone(std::array{event.guard, event.address, event.value});
    for_each_bit(backward.row(id), [&](std::size_t read) {
      if (!std::binary_search(cone.begin(), cone.end(), graph_.events[read].value)) return;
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

bool RealDependencies::settle(const graph::Execution& execution) {
  if (possible_ == real_) return false;
  BitMatrix present(real_.size());
  for (const auto& [pair, when] : relations_.conditions[static_cast<std::size_t>(Base::RealDependency)]) {
    if (execution.runs(pair.first) && execution.runs(pair.second) && execution.is_true(when))
      present.add(pair.first, pair.second);
  }
  const BitMatrix open = on_cycles(present & possible_, execution.relation(Base::ReadsFrom)) - real_;
  open.for_each(
      [&](std::size_t read, std::size_t event) { decide(EventId(read), EventId(event), execution.values); });
  return open.intersects(real_);
}

Term RealDependencies::makes_a_difference(EventId read, EventId event, Term other) {
  graph::Terms& terms = graph_.terms;
  const std::vector<Event>& events = graph_.events;
  const Event& own = events[event];
  // Loads of one address in different arms of a branch are one load to a compiler.
  const auto hoisted = [&](Term leaf) {
    for (std::size_t id = 0; id < events.size(); ++id) {
      if (!events[id].is_read() || events[id].value != leaf) continue;
      for (std::size_t first = 0; first < id; ++first) {
        if (events[first].is_read() && events[first].thread == events[id].thread &&
            events[first].address == events[id].address && !relations_.compatible.has(first, id) &&
            first != read && id != read) {
          return events[first].value;
        }
      }
    }
    return leaf;
  };
  std::vector<Term> changed = {graph_.stopped(own.thread.value(), graph::Stop::Kind::Bound)};
  for (const Event& rival : events) {
    if (&rival != &own && !(own.is_write() && rival.is_write() && rival.thread == own.thread)) continue;
    changed.insert(changed.end(), {own.is_write() ? rival.guard : graph::always, rival.address,
                                   own.is_write() ? rival.value : graph::never});
  }
  terms.rewrite(changed, [&](Term leaf) { return leaf == events[read].value ? other : leaf; });
  std::vector<Term> needs = {own.guard, events[read].guard, terms.negation(changed[0])};
  for (std::size_t i = 1; i < changed.size(); i += 3) {
    const Term same_value = own.is_write() ? terms.equal(changed[i + 2], own.value) : graph::always;
    needs.push_back(
        terms.negation(terms.all({changed[i], terms.equal(changed[i + 1], own.address), same_value})));
  }
  Term result = terms.all(std::move(needs));
  terms.rewrite({&result, 1}, hoisted);
  return result;
}

bool RealDependencies::holds_near(Term goal, Term other, std::span<const Value> example) const {
  const std::vector<Term> cone = graph_.terms.cone({&goal, 1});
  std::vector<Value> values(example.begin(), example.end());
  values.resize(graph_.terms.size());
  std::vector<Value> guesses = {0, 1, -1};
  for (const Term term : cone) {
    const Value near = graph_.terms.is_constant(term) ? graph_.terms[term].value : values[term];
    if (!graph_.terms.is_boolean(term)) guesses.insert(guesses.end(), {near, near ^ 1});
  }
  std::ranges::sort(guesses);
  return std::any_of(guesses.begin(), std::unique(guesses.begin(), guesses.end()), [&](Value guess) {
    values[other] = wrap(guess, graph_.terms[other].range);
    for (const Term term : cone) {
      if (graph_.terms[term].kind != TermNode::Kind::Variable) values[term] = evaluate(graph_, term, values);
    }
    return values[goal] != 0;
  });
}

void RealDependencies::decide(EventId read, EventId event, std::span<const Value> example) {
  deadline_.poll();
  const Term other = graph_.add_variable({.kind = graph::Variable::Kind::Free},
                                         graph_.terms[graph_.events[read].value].range);
  const Term goal = makes_a_difference(read, event, other);
  bool is_real = goal != graph::never && holds_near(goal, other, example);
  if (goal != graph::never && !is_real) {
    if (workspace_ == nullptr) throw NeedsZ3{"whether a dependency is real"};
    Sat sat(*workspace_, deadline_);
    const Literal asked = sat.fresh();
    sat.require({!asked, Formulas(graph_, sat, {}, nullptr).of(goal)});
    is_real = sat.solve(asked);
  }
  if (is_real) {
    real_.add(read, event);
  } else {
    possible_.remove(read, event);
  }
}

}  // namespace fenceline::solve
