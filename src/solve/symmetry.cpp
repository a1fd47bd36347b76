// Two threads are interchangeable if swapping their events and variables leaves everything as it is: the
// labels, the base relations, the terms, and the request. Terms are shared, so "as it is" is a comparison of
// ids. Any doubt counts as a difference.

#include "solve/symmetry.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "solve/bounds/pushdown.hpp"

namespace fenceline::solve {
namespace {

using graph::Event;
using graph::EventId;
using graph::Term;
using graph::Variable;

struct ThreadParts {
  std::vector<std::size_t> events;
  std::vector<std::size_t> variables;
};

std::vector<ThreadParts> parts_of_threads(const graph::EventGraph& graph) {
  std::vector<ThreadParts> threads(graph.lowered->threads());
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    if (const auto thread = graph.events[id].thread) threads[*thread].events.push_back(id);
  }
  for (std::size_t id = 0; id < graph.variables.size(); ++id) {
    const Variable& variable = graph.variables[id];
    const auto thread = variable.events.empty() ? variable.thread : graph.events[variable.events[0]].thread;
    if (thread) threads[*thread].variables.push_back(id);
  }
  return threads;
}

/// The permutation of event ids that swaps the events of two threads. Empty if those events differ in their
/// labels or cells.
std::vector<std::size_t> swapped_events(const graph::EventGraph& graph, std::span<const std::size_t> first,
                                        std::span<const std::size_t> second) {
  const auto alike = [&](std::size_t a, std::size_t b) {
    return graph.events[a].label == graph.events[b].label && graph.events[a].cells == graph.events[b].cells;
  };
  if (!std::ranges::equal(first, second, alike)) return {};
  std::vector<std::size_t> permutation(graph.events.size());
  std::iota(permutation.begin(), permutation.end(), 0);
  for (std::size_t i = 0; i < first.size(); ++i) std::swap(permutation[first[i]], permutation[second[i]]);
  return permutation;
}

/// Whether `permutation` maps `relation` to itself. `moved` are the events of one of the two
/// swapped threads.
bool is_invariant(const BitMatrix& relation, std::span<const std::size_t> permutation,
                  std::span<const std::size_t> moved) {
  return std::ranges::all_of(moved, [&](std::size_t a) {
    for (std::size_t b = 0; b < permutation.size(); ++b) {
      if (relation.has(a, b) != relation.has(permutation[a], permutation[b]) ||
          relation.has(b, a) != relation.has(permutation[b], permutation[a]))
        return false;
    }
    return true;
  });
}

/// Tests whether swapping two threads leaves the graph and a request unchanged.
class Swap {
 public:
  Swap(Problem& problem, const ThreadParts& first, const ThreadParts& second)
      : problem_(problem),
        graph_(problem.graph()),
        first_(first),
        second_(second),
        events_(swapped_events(graph_, first.events, second.events)) {}

  bool preserves(const Request& request) {
    if (events_.empty() || first_.variables.size() != second_.variables.size() || !pair_variables())
      return false;
    // The request is the likeliest to tell them apart, and the cheapest to try.
    expect(request.goal, request.goal);
    for (const Term term : request.observed.value()) expect(term, term);
    return terms_agree() && preserves_graph();
  }

 private:
  bool pair_variables() {
    for (std::size_t i = 0; i < first_.variables.size(); ++i) {
      const Variable& a = graph_.variables[first_.variables[i]];
      const Variable& b = graph_.variables[second_.variables[i]];
      if (a.kind != b.kind || graph_.terms[a.term].range != graph_.terms[b.term].range) return false;
      variables_[a.term] = b.term;
      variables_[b.term] = a.term;
    }
    return true;
  }

  bool preserves_graph() {
    for (std::size_t id = 0; id < events_.size(); ++id) {
      for (const auto field : {&Event::guard, &Event::address, &Event::value})
        expect(graph_.events[id].*field, graph_.events[events_[id]].*field);
    }
    for (const Variable& variable : graph_.variables) {
      if (variable.kind == Variable::Kind::Choice)
        expect(variable.guard, graph_.variables[graph_.terms[swapped(variable.term)].variable()].guard);
    }
    const Term assumed = graph_.terms.all(graph_.assumptions);
    expect(assumed, assumed);
    const graph::Relations& relations = problem_.relations();
    for (std::size_t base = chosen_base_count; base < base_count; ++base) {
      problem_.deadline().spend(8 * events_.size() * first_.events.size());
      if (!is_invariant(relations.may_of[base], events_, first_.events) ||
          !is_invariant(relations.must_of[base], events_, first_.events))
        return false;
      for (const auto& [pair, when] : relations.conditions[base]) {
        const auto image = relations.conditions[base].find({events_[pair.first], events_[pair.second]});
        if (image == relations.conditions[base].end()) return false;
        expect(when, image->second);
      }
    }
    return terms_agree();
  }

  /// Notes that the swap must turn `term` into `image`. `terms_agree` checks all such pairs at once.
  void expect(Term term, Term image) {
    terms_.push_back(term);
    expected_.push_back(image);
  }

  Term swapped(Term leaf) {
    const graph::TermNode node = graph_.terms[leaf];
    if (node.kind == graph::TermNode::Kind::Related)
      return graph_.terms.related(node.relation(), EventId(events_[node.from()]),
                                  EventId(events_[node.to()]));
    const auto found = variables_.find(leaf);
    return found == variables_.end() ? leaf : found->second;
  }

  bool terms_agree() {
    graph_.terms.rewrite(terms_, [&](Term leaf) { return swapped(leaf); });
    return std::exchange(terms_, {}) == std::exchange(expected_, {});
  }

  Problem& problem_;
  graph::EventGraph& graph_;
  const ThreadParts& first_;
  const ThreadParts& second_;
  std::vector<std::size_t> events_;
  std::unordered_map<std::size_t, Term> variables_;
  std::vector<Term> terms_;
  std::vector<Term> expected_;
};

/// The write by which interchangeable threads are put in order, as an index into the thread's events. Of its
/// writes to a known cell, this is the first that is sure to run, or else the first.
std::optional<std::size_t> leading_write(const graph::EventGraph& graph, const ThreadParts& thread) {
  std::optional<std::size_t> found;
  for (std::size_t place = 0; place < thread.events.size(); ++place) {
    const Event& event = graph.events[thread.events[place]];
    if (!event.is_write() || event.cells.size() != 1) continue;
    if (event.guard == graph::always) return place;
    found = found.value_or(place);
  }
  return found;
}

/// That an execution has no pair of coherence in `reversed`, nor any pair of a chosen relation that the
/// axioms rule out as a result.
Term lacks_with_consequences(Problem& problem, const BitMatrix& reversed) {
  graph::Relations narrowed = problem.relations();
  narrowed.may(Base::Coherence) -= reversed;
  Bounds bounds(problem.model(), problem.graph(), narrowed, problem.deadline());
  tighten(narrowed, bounds);
  graph::Terms& terms = problem.graph().terms;
  std::vector<Term> needs;
  for (const Base base : {Base::ReadsFrom, Base::Coherence, Base::FenceOrder}) {
    (problem.relations().may(base) - narrowed.may(base)).for_each([&](std::size_t from, std::size_t to) {
      needs.push_back(
          terms.negation(terms.related(problem.model().node_of(base), EventId(from), EventId(to))));
    });
  }
  return terms.all(std::move(needs));
}

}  // namespace

Term symmetry_breaker(Problem& problem, const Request& request) {
  graph::EventGraph& graph = problem.graph();
  const std::vector<ThreadParts> threads = parts_of_threads(graph);
  std::vector<std::vector<std::size_t>> classes;
  std::vector<Term> needs;
  BitMatrix reversed(graph.events.size());
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    const auto place = leading_write(graph, threads[thread]);
    if (!place) continue;
    const auto match = std::ranges::find_if(classes, [&](const std::vector<std::size_t>& members) {
      problem.deadline().spend(10 * graph.events.size());
      return Swap(problem, threads[members.back()], threads[thread]).preserves(request);
    });
    std::vector<std::size_t>& members = match == classes.end() ? classes.emplace_back() : *match;
    const EventId later(threads[thread].events[*place]);
    for (const std::size_t member : members) {
      const EventId earlier(threads[member].events[*place]);
      reversed.add(later, earlier);
      needs.push_back(graph.terms.implication(graph.events[later].guard, graph.events[earlier].guard));
    }
    members.push_back(thread);
  }
  if (!reversed.empty()) needs.push_back(lacks_with_consequences(problem, reversed));
  return graph.terms.all(std::move(needs));
}

std::vector<AlikeThreads> alike_in_shape(const Problem& problem) {
  const graph::Relations& relations = problem.relations();
  std::vector<const BitMatrix*> shape = {&relations.compatible, &relations.implies};
  for (std::size_t base = 0; base < base_count; ++base)
    shape.insert(shape.end(), {&relations.may_of[base], &relations.must_of[base]});

  std::vector<AlikeThreads> classes;
  for (const ThreadParts& thread : parts_of_threads(problem.graph())) {
    const auto match = std::ranges::find_if(classes, [&](const AlikeThreads& members) {
      const std::vector<std::size_t> permutation =
          swapped_events(problem.graph(), members.back(), thread.events);
      return !permutation.empty() && std::ranges::all_of(shape, [&](const BitMatrix* relation) {
        problem.deadline().spend(4 * permutation.size() * thread.events.size());
        return is_invariant(*relation, permutation, thread.events);
      });
    });
    (match == classes.end() ? classes.emplace_back() : *match).push_back(thread.events);
  }
  std::erase_if(classes, [](const AlikeThreads& members) { return members.size() < 2; });
  return classes;
}

}  // namespace fenceline::solve
