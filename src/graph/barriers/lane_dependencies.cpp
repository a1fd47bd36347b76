// What is computed from the result of a shuffle or a vote depends on the reads that went into it, in any
// lane. A thread's own unrolling cannot know those, so they are found here, in the terms.

#include <algorithm>
#include <set>
#include <unordered_map>

#include "graph/barriers/settlement.hpp"
#include "graph/path.hpp"

namespace fenceline::graph {
namespace {

/// For each term, the reads that it depends on. A term that depends on none is left out.
using SourcesOfTerms = std::unordered_map<std::size_t, Sources>;

/// Adds the sources of all that `roots` are built from, given those of the variables.
void propagate(Terms& terms, std::span<const Term> roots, SourcesOfTerms& known) {
  for (const Term term : terms.cone(roots)) {
    const std::vector<Term> parts(terms.operands(term).begin(), terms.operands(term).end());
    Sources all;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto found = known.find(parts[i]);
      if (found == known.end()) continue;
      Sources own = found->second;
      terms.spend(20 * (own.size() + all.size()));
      if (terms[term].kind == TermNode::Kind::Select && i > 0) {
        const Term is_chosen = i == 1 ? parts[0] : terms.negation(parts[0]);
        for (auto& [read, when] : own) when = terms.both(when, is_chosen);
      }
      all = unite(all, own, terms);
    }
    if (!all.empty()) known[term] = std::move(all);
  }
}

/// Makes each read of a cell that some thread writes the source of its own variable. Other reads are left
/// out: dependencies matter only on cycles, and those reads lie on none.
SourcesOfTerms reads_of_written_cells(const EventGraph& graph) {
  std::set<Value> written;
  for (const Event& event : graph.events) {
    if (event.is_write()) written.insert(event.cells.begin(), event.cells.end());
  }
  SourcesOfTerms reads;
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    const Event& event = graph.events[id];
    if (event.is_read() &&
        std::ranges::any_of(event.cells, [&](Value cell) { return written.contains(cell); }))
      reads[event.value].emplace_back(EventId(id), always);
  }
  return reads;
}

SourcesOfTerms sources_of_results(Settlement& settlement) {
  std::vector<Term> results;
  for (const Arrival& arrival : settlement.arrivals) {
    if (arrival.barrier->result != Barrier::Result::None) results.push_back(settlement.step(arrival).result);
  }
  if (results.empty()) return {};
  SourcesOfTerms known = reads_of_written_cells(settlement.graph);
  if (known.empty()) return {};
  std::vector<Term> values = results;
  settlement.equations.substitute(values);
  propagate(settlement.graph.terms, values, known);
  SourcesOfTerms sources;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const auto found = known.find(values[i]); found != known.end()) sources[results[i]] = found->second;
  }
  return sources;
}

}  // namespace

void depend_across_lanes(Settlement& settlement) {
  EventGraph& graph = settlement.graph;
  SourcesOfTerms known = sources_of_results(settlement);
  if (known.empty()) return;
  std::vector<Term> roots;
  for (const Event& event : graph.events) {
    if (event.is_access()) roots.push_back(event.address);
    if (event.is_write()) roots.insert(roots.end(), {event.value, event.guard});
  }
  propagate(graph.terms, roots, known);
  for (std::size_t id = 0; id < graph.events.size(); ++id) {
    const Event& event = graph.events[id];
    const auto depend = [&](Base base, Term term) {
      const auto found = known.find(term);
      if (found == known.end()) return;
      settlement.deadline.spend(20 * found->second.size());
      for (const auto& [read, when] : found->second) {
        const bool is_later = graph.events[read].thread == event.thread && read >= id;
        if (!is_later && when != never) graph.order.edges.push_back({base, read, EventId(id), when});
      }
    };
    if (event.is_access()) depend(Base::Address, event.address);
    if (event.is_write()) depend(Base::Data, event.value);
    if (event.is_write()) depend(Base::Control, event.guard);
  }
}

}  // namespace fenceline::graph
