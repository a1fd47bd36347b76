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

Term RealDependencies::forwarded(Term leaf) {
  graph::Terms& terms = graph_.terms;
  const graph::Variable& variable = graph_.variables[terms[leaf].variable()];
  if (variable.kind != graph::Variable::Kind::Read || variable.events.empty()) return leaf;
  const EventId read = variable.events.front();
  const Event& event = graph_.events[read];
  if (!event.label.tags.has(Tag::NonAtomic) || !terms.is_constant(event.address)) return leaf;
  Term value = terms.constant(graph_.program().cell_at(event.cells.front())->initial);
  bool is_written = false;
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    const Event& write = graph_.events[id];
    if (!write.is_write() || !write.thread || !relations_.may(Base::SameLocation).has(id, read)) continue;
    if (write.thread != event.thread) return leaf;
    if (id > read) continue;
    is_written = true;
    value =
        terms.select(terms.both(write.guard, terms.equal(write.address, event.address)), write.value, value);
  }
  if (!is_written) return leaf;
  value = terms.apply(Op::Cast, terms[leaf].range, value);
  forward({&value, 1});
  return value;
}

void RealDependencies::forward(std::span<Term> roots) {
  for (const graph::VariableId id : graph_.terms.variables_of(roots)) {
    const Term leaf = graph_.variables[id].term;
    if (!forwarded_.contains(leaf)) forwarded_.emplace(leaf, forwarded(leaf));
  }
  graph_.terms.rewrite(roots, [&](Term leaf) { return forwarded_.at(leaf); });
}

Term RealDependencies::is_cut_short(ThreadId thread) {
  std::vector<Term> ways = {graph_.stopped(thread, graph::Stop::Kind::Bound)};
  for (const graph::Stop& stop : graph_.stops) {
    for (std::size_t id = stop.first_event; id < stop.end_event && stop.thread == thread; ++id)
      ways.push_back(graph_.terms.all({stop.when, graph_.events[id].guard, graph_.events[id].spurious}));
  }
  return graph_.terms.any(std::move(ways));
}

Term RealDependencies::makes_a_difference(Term varied, EventId event, Term other) {
  graph::Terms& terms = graph_.terms;
  const std::vector<Event>& events = graph_.events;
  const Event& own = events[event];
  // Loads of one address in different arms of a branch are one load to a compiler.
  const auto hoisted = [&](Term leaf) {
    for (std::size_t id = 0; id < events.size() && leaf != varied; ++id) {
      if (!events[id].is_read() || events[id].value != leaf) continue;
      for (std::size_t first = 0; first < id; ++first) {
        if (events[first].is_read() && events[first].thread == events[id].thread &&
            events[first].address == events[id].address && !relations_.compatible.has(first, id) &&
            events[first].value != varied) {
          return events[first].value;
        }
      }
    }
    return leaf;
  };
  const auto described = [&](const Event& one) {
    return std::array{own.is_write() ? one.guard : graph::always, one.address,
                      own.is_write() ? one.value : graph::never};
  };
  // After two conditions come the guard, address and value of the event, and of each write that could stand
  // in.
  std::vector<Term> before = {is_cut_short(own.thread.value()),
                              terms.both(own.guard, graph_.variables[terms[varied].variable()].guard)};
  std::ranges::copy(described(own), std::back_inserter(before));
  for (const Event& rival : events) {
    if (&rival != &own && own.is_write() && rival.is_write() && rival.thread == own.thread)
      std::ranges::copy(described(rival), std::back_inserter(before));
  }
  forward(before);
  std::vector<Term> after = before;
  terms.rewrite(after, [&](Term leaf) { return leaf == varied ? other : leaf; });
  const auto does_the_same = [&](const std::vector<Term>& run, std::size_t i) {
    return terms.all({run[i], terms.equal(run[i + 1], before[3]), terms.equal(run[i + 2], before[4])});
  };
  std::vector<Term> needs = {before[1], terms.negation(after[0]), terms.negation(does_the_same(after, 2))};
  // A write that is made as well cannot stand in.
  for (std::size_t i = 5; i < after.size(); i += 3)
    needs.push_back(terms.implication(does_the_same(after, i), does_the_same(before, i)));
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

bool RealDependencies::depends_on(Term varied, EventId event, std::span<const Value> example) {
  const Term other = graph_.add_variable({.kind = graph::Variable::Kind::Free}, graph_.terms[varied].range);
  const Term goal = makes_a_difference(varied, event, other);
  if (goal == graph::never) return false;
  if (holds_near(goal, other, example)) return true;
  if (workspace_ == nullptr) throw NeedsZ3{"whether a dependency is real"};
  Sat sat(*workspace_, deadline_);
  const Literal asked = sat.fresh();
  sat.require({!asked, Formulas(graph_, sat, {}, nullptr).of(goal)});
  return sat.solve(asked);
}

void RealDependencies::decide(EventId read, EventId event, std::span<const Value> example) {
  deadline_.poll();
  Term value = graph_.events[read].value;
  forward({&value, 1});
  const bool is_real = std::ranges::any_of(graph_.terms.variables_of({&value, 1}), [&](graph::VariableId id) {
    return graph_.variables[id].kind == graph::Variable::Kind::Read &&
           depends_on(graph_.variables[id].term, event, example);
  });
  if (is_real) {
    real_.add(read, event);
  } else {
    possible_.remove(read, event);
  }
}

}  // namespace fenceline::solve
