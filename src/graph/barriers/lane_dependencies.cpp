// What is computed from the result of a shuffle or a vote depends on the reads that went into it, in any
// lane. What follows a barrier depends on the reads that decide whether the others arrive. A thread's own
// unrolling cannot know those, so they are found here, in the terms.

#include "graph/barriers/settlement.hpp"
#include "graph/barriers/term_sources.hpp"

namespace fenceline::graph {
namespace {

SourcesOfTerms sources_of_results(Settlement& settlement) {
  // Vulkan has no rule against thin air, so there the dependencies through waiting would only cost time.
  const bool counts_waiting = settlement.graph.lowered->translation().vocabulary != Vocabulary::Vulkan;
  std::vector<Term> results;
  for (const Arrival& arrival : settlement.arrivals) {
    if (arrival.barrier->result != Barrier::Result::None) results.push_back(settlement.step(arrival).result);
    if (counts_waiting && arrival.barrier->waits) results.push_back(settlement.step(arrival).success);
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
