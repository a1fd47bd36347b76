// A write really depends on a read if, for some values of the thread's other reads, another value of that
// read would leave the thread without a write of that value to that address. A read really depends on one
// that can change its address. A write behind a barrier also depends on a read that can keep a thread from
// the exit which opens it. Trying the values near an execution's own settles nearly every real dependency;
// the rest, and every false one, take Z3.

#include "solve/compiler_view.hpp"

#include <algorithm>

#include "solve/z3/formulas.hpp"

namespace fenceline::solve {

using graph::Event;
using graph::EventId;
using graph::Term;
using graph::TermNode;

namespace {

bool has_any(const Event& event, std::initializer_list<Tag> tags) {
  return std::ranges::any_of(tags, [&](Tag tag) { return event.label.tags.has(tag); });
}

bool is_plain(const Event& read) { return !has_any(read, {Tag::Atomic, Tag::Relaxed, Tag::Acquire}); }

}  // namespace

// Two accesses can be brought together unless a fence or a barrier lies between them, or a release and then
// an acquire: the first can sink past an acquire, and the second can rise past a release.
std::optional<EventId> CompilerView::access_before(EventId read) const {
  const Event& own = graph_.events[read];
  bool passed_acquire = false;
  for (std::size_t id = read; id-- > 0 && graph_.events[id].thread == own.thread;) {
    const Event& other = graph_.events[id];
    deadline_.spend(10);
    if (!relations_.compatible.has(id, read)) continue;
    if (!other.is_access()) break;
    if (other.address == own.address && other.reference == own.reference && relations_.implies.has(read, id))
      return EventId(id);
    if (other.is_write() && relations_.may(Base::SameLocation).has(id, read)) break;
    if (other.is_write() && passed_acquire && has_any(other, {Tag::Release, Tag::SeqCst})) break;
    passed_acquire = passed_acquire || (other.is_read() && has_any(other, {Tag::Acquire, Tag::SeqCst}));
  }
  return std::nullopt;
}

const std::map<EventId, EventId>& CompilerView::mergeable(ThreadId thread) {
  const auto [found, is_new] = mergeable_.try_emplace(thread);
  if (!is_new) return found->second;
  for (const graph::Variable& variable : graph_.variables) {
    if (variable.kind != graph::Variable::Kind::Read || variable.thread != thread ||
        variable.events.size() != 1)
      continue;
    if (const auto before = access_before(variable.events[0]))
      found->second.emplace(variable.events[0], *before);
  }
  return found->second;
}

std::optional<Term> CompilerView::private_value(EventId read) {
  graph::Terms& terms = graph_.terms;
  const Event& event = graph_.events[read];
  if (!is_plain(event) || !terms.is_constant(event.address)) return std::nullopt;
  std::vector<const Event*> earlier;
  for (std::size_t id = 0; id < graph_.events.size(); ++id) {
    const Event& write = graph_.events[id];
    if (!write.is_write() || !write.thread || !relations_.may(Base::SameLocation).has(id, read)) continue;
    if (write.thread != event.thread || write.reference != event.reference) return std::nullopt;
    if (id < read) earlier.push_back(&write);
  }
  if (earlier.empty()) return std::nullopt;
  const Cell& cell = *graph_.program().cell_at(event.cells.front());
  Term value = cell.start == Cell::Start::Any
                   ? graph_.add_variable({.kind = graph::Variable::Kind::Free}, cell.type)
                   : terms.constant(cell.initial);
  for (const Event* write : earlier)
    value = terms.select(terms.both(write->guard, terms.equal(write->address, event.address)), write->value,
                         value);
  return value;
}

Term CompilerView::forwarded(Term leaf) {
  const graph::Variable& variable = graph_.variables[graph_.terms[leaf].variable()];
  if (variable.kind != graph::Variable::Kind::Read || variable.events.empty()) return leaf;
  const EventId read = variable.events.front();
  deadline_.spend(graph_.events.size());
  const std::optional<Term> known = std::ranges::binary_search(merges_, read)
                                        ? graph_.events[mergeable(variable.thread.value()).at(read)].value
                                        : private_value(read);
  if (!known) return leaf;
  Term value = graph_.terms.apply(Op::Cast, graph_.terms[leaf].range, *known);
  forward({&value, 1});
  return value;
}

void CompilerView::forward(std::span<Term> roots) {
  for (const graph::VariableId id : graph_.terms.variables_of(roots)) {
    const Term leaf = graph_.variables[id].term;
    if (!forwarded_.contains(leaf)) forwarded_.emplace(leaf, forwarded(leaf));
  }
  graph_.terms.rewrite(roots, [&](Term leaf) { return forwarded_.at(leaf); });
}

Term CompilerView::is_cut_short(ThreadId thread, Term varied) {
  const ThreadId reader = graph_.variables[graph_.terms[varied].variable()].thread.value();
  // Between two threads, the dependency may pass through any others.
  std::vector<Term> ways = {reader == thread ? graph_.stopped(thread, Fate::Bound)
                                             : graph_.any_stopped(Fate::Bound)};
  for (const graph::Stop& stop : graph_.stops) {
    if (stop.thread != thread && stop.thread != reader) continue;
    for (std::size_t id = stop.first_event; id < stop.end_event; ++id)
      ways.push_back(graph_.terms.all({stop.when, graph_.events[id].guard, graph_.events[id].spurious}));
  }
  return graph_.terms.any(std::move(ways));
}

Term CompilerView::makes_a_difference(Term varied, EventId event, Term other) {
  graph::Terms& terms = graph_.terms;
  const std::vector<Event>& events = graph_.events;
  const Event& own = events[event];
  // Loads of one address in different arms of a branch are one load to a compiler.
  const auto hoisted = [&](Term leaf) {
    for (std::size_t id = 0; id < events.size() && leaf != varied; ++id) {
      if (!events[id].is_read() || events[id].value != leaf) continue;
      terms.spend(10 * events.size());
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
  const auto effect_of = [&](const Event& one) {
    return std::array{own.is_write() ? one.guard : graph::always, one.address,
                      own.is_write() ? one.value : graph::never};
  };
  // `before` describes the thread with the read's own value, and `after` with the other value:
  // - [0] is whether the thread is cut short, and [1] whether the event and the read run;
  // - [2], [3] and [4] are the guard, address and value of the event;
  // - then come those three for each other write of the thread, which could stand in for the event.
  std::vector<Term> before = {is_cut_short(own.thread.value(), varied),
                              terms.both(own.guard, graph_.variables[terms[varied].variable()].guard)};
  std::ranges::copy(effect_of(own), std::back_inserter(before));
  for (const Event& other_write : events) {
    if (&other_write != &own && own.is_write() && other_write.is_write() && other_write.thread == own.thread)
      std::ranges::copy(effect_of(other_write), std::back_inserter(before));
  }
  forward(before);
  std::vector<Term> after = before;
  terms.rewrite(after, [&](Term leaf) { return leaf == varied ? other : leaf; });
  const auto does_the_same = [&](const std::vector<Term>& run, std::size_t i) {
    return terms.all({run[i], terms.equal(run[i + 1], before[3]), terms.equal(run[i + 2], before[4])});
  };
  std::vector<Term> needs = {before[1], terms.negation(after[0]), terms.negation(does_the_same(after, 2))};
  // Another write stands in for the event only if it has the event's effect after the change, and did not
  // have it before.
  for (std::size_t i = 5; i < after.size(); i += 3)
    needs.push_back(terms.implication(does_the_same(after, i), does_the_same(before, i)));
  Term result = terms.all(std::move(needs));
  terms.rewrite({&result, 1}, hoisted);
  return result;
}

Term CompilerView::prevents_an_exit(Term varied, Term other) {
  graph::Terms& terms = graph_.terms;
  const graph::Variable& read = graph_.variables[terms[varied].variable()];
  std::vector<Term> ways;
  for (const graph::Exit& exit : graph_.order.exits) {
    if (!std::ranges::binary_search(terms.cone({&exit.when, 1}), varied) && exit.thread != read.thread)
      continue;
    std::array before = {exit.when, is_cut_short(exit.thread, varied)};
    forward(before);
    std::array after = before;
    terms.rewrite(after, [&](Term leaf) { return leaf == varied ? other : leaf; });
    ways.push_back(terms.all({read.guard, before[0], terms.negation(after[0]), terms.negation(after[1])}));
  }
  return terms.any(std::move(ways));
}

bool CompilerView::holds_near(Term goal, Term other, std::span<const Value> example) const {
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
    deadline_.spend(10 * cone.size());
    values[other] = wrap(guess, graph_.terms[other].range);
    for (const Term term : cone) {
      if (graph_.terms[term].kind != TermNode::Kind::Variable) values[term] = evaluate(graph_, term, values);
    }
    return values[goal] != 0;
  });
}

bool CompilerView::is_satisfiable(Term goal, Term other, std::span<const Value> example) {
  if (goal == graph::never) return false;
  if (holds_near(goal, other, example)) return true;
  if (workspace_ == nullptr) throw NeedsZ3{"whether a dependency is real"};
  Sat sat(*workspace_, deadline_);
  const Literal asked = sat.fresh();
  sat.require({!asked, Formulas(graph_, sat, {}, nullptr).of(goal)});
  return sat.solve(asked);
}

bool CompilerView::remains(EventId read, const Merges& merges, const std::function<bool(Term)>& matters) {
  if (merges != merges_) forwarded_.clear();
  merges_ = merges;
  Term value = graph_.events[read].value;
  forward({&value, 1});
  return std::ranges::any_of(graph_.terms.variables_of({&value, 1}), [&](graph::VariableId id) {
    return graph_.variables[id].kind == graph::Variable::Kind::Read && matters(graph_.variables[id].term);
  });
}

// No compiler reasons about ranges of values through an atomic store and load. So when an atomic read is
// merged with a store, that removes a dependency only if the terms cancel as they stand, as in `r - r`. The
// other merges get the full test.
bool CompilerView::is_real(EventId read, EventId event, const Merges& merges,
                           std::span<const Value> example) {
  const auto& sources = mergeable(graph_.events[read].thread.value());
  Merges plain_merges = merges;
  std::erase_if(plain_merges, [&](EventId merged) {
    return graph_.events[sources.at(merged)].is_write() && !is_plain(graph_.events[merged]);
  });
  const auto another = [&](Term varied) {
    return graph_.add_variable({.kind = graph::Variable::Kind::Free}, graph_.terms[varied].range);
  };
  const auto matters = [&](Term varied, Term other) {
    const Term differs = makes_a_difference(varied, event, other);
    if (!graph_.order.through_exits.contains({read, event})) return differs;
    return graph_.terms.either(differs, prevents_an_exit(varied, other));
  };
  const auto survives_folding = [&](Term varied) { return matters(varied, another(varied)) != graph::never; };
  const auto is_needed = [&](Term varied) {
    const Term other = another(varied);
    return is_satisfiable(matters(varied, other), other, example);
  };
  return (plain_merges == merges || remains(read, merges, survives_folding)) &&
         remains(read, plain_merges, is_needed);
}

}  // namespace fenceline::solve
