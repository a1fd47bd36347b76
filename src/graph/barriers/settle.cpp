// Settles the barriers of a graph: finds who may meet, solves for which barriers open, and then records the
// meetings, with their conditions as simple as the solution makes them.

#include <algorithm>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

/// Puts the solution into the graph and the gatherings, and retires the unknowns that nothing mentions then.
void apply_solution(Settlement& settlement) {
  EventGraph& graph = settlement.graph;
  std::vector<Term*> fields = graph.all_terms();
  for (Gathering& gathering : settlement.gatherings) {
    for (Gathering::Guest& guest : gathering.guests)
      fields.insert(fields.end(), {&guest.meets, &guest.present, &guest.publishes});
    for (auto& [thread, when] : gathering.missing) fields.push_back(&when);
  }
  std::vector<Term> roots;
  roots.reserve(fields.size());
  for (const Term* field : fields) roots.push_back(*field);
  settlement.equations.substitute(roots);
  for (std::size_t i = 0; i < fields.size(); ++i) *fields[i] = roots[i];

  if (settlement.unknowns.empty()) return;
  const std::vector<Term> mentioned = graph.terms.cone(roots);
  for (const Term unknown : settlement.unknowns) {
    if (!std::binary_search(mentioned.begin(), mentioned.end(), unknown))
      graph.variables[graph.terms[unknown].variable()].kind = Variable::Kind::Pending;
  }
}

/// Only a step that repeats needs all its partners. For any other, one stands for them.
void record_meetings(Settlement& settlement, const Gathering& gathering,
                     const std::vector<bool>& is_repeated) {
  EventGraph& graph = settlement.graph;
  for (const Arrival* host : gathering.hosts) {
    settlement.deadline.poll();
    const Step& step = settlement.step(*host);
    for (const Gathering::Guest& guest : gathering.guests) {
      if (guest.arrival->thread == host->thread) continue;
      graph.waiting.meetings.push_back(
          {host->step, guest.arrival->step, graph.terms.both(step.guard, guest.meets)});
      if (!is_repeated[host->step]) break;
    }
    if (step.guard == never || step.success == always) continue;
    for (const auto& [thread, when] : gathering.missing) {
      if (when != never && thread != host->thread)
        graph.waiting.absences.push_back({host->step, thread, when});
    }
  }
}

void record_edges(Settlement& settlement, const Gathering& gathering) {
  Terms& terms = settlement.graph.terms;
  for (const Gathering::Guest& guest : gathering.guests) {
    if (!guest.arrival->event) continue;
    settlement.deadline.poll();
    const Term gives =
        terms.both(terms.given(guest.present, settlement.step(*guest.arrival).guard), guest.publishes);
    for (const Arrival* host : gathering.hosts) {
      if (!host->event || !host->barrier->waits || host->thread == guest.arrival->thread) continue;
      const Term when = terms.both(gives, settlement.step(*host).success);
      if (when != never)
        settlement.graph.order.edges.push_back({Base::Barrier, *guest.arrival->event, *host->event, when});
    }
  }
}

/// The call of an aligned barrier, and the iteration of each loop around it.
std::vector<int> aligned_place(const Arrival& arrival) {
  std::vector<int> place = {arrival.barrier->aligned_call.value()};
  for (const auto& [loop, count] : arrival.iterations) {
    if (!loop->may_be_several) place.push_back(count);
  }
  return place;
}

void record_misalignment(Settlement& settlement, const Gathering& gathering) {
  EventGraph& graph = settlement.graph;
  const auto body_of = [&](const Arrival& arrival) { return graph.program().threads[arrival.thread].body; };
  // For each body, whether some guest is at each of its places.
  std::map<std::size_t, std::map<std::vector<int>, Term>> places;
  for (const Gathering::Guest& guest : gathering.guests) {
    if (!guest.arrival->barrier->aligned_call) continue;
    Term& is_taken = places[body_of(*guest.arrival)][aligned_place(*guest.arrival)];
    is_taken = graph.terms.either(is_taken, guest.meets);
  }
  for (const Arrival* host : gathering.hosts) {
    if (!host->barrier->aligned_call) continue;
    settlement.deadline.poll();
    const std::vector<int> own = aligned_place(*host);
    std::vector<Term> ways;
    for (const auto& [place, is_taken] : places[body_of(*host)]) {
      if (place != own) ways.push_back(is_taken);
    }
    const Term when = graph.terms.both(settlement.step(*host).guard, graph.terms.any(std::move(ways)));
    if (when == never) continue;
    graph.failures.push_back(
        {.step = host->step,
         .kind = Assert::Kind::Undefined,
         .when = when,
         .reason = "is in divergent code: it meets a thread at another call or iteration"});
  }
}

}  // namespace

Term Settlement::choice(ThreadId thread, Term guard) {
  if (guard == never) return never;
  return unknowns.emplace_back(
      graph.add_variable({.kind = Variable::Kind::Choice, .guard = guard, .thread = thread}, bool_type));
}

Term Settlement::any_value(ThreadId thread, IntType type) {
  return unknowns.emplace_back(graph.add_variable({.kind = Variable::Kind::Free, .thread = thread}, type));
}

void Settlement::add(Gathering gathering) {
  define_results(*this, gathering);
  gatherings.push_back(std::move(gathering));
}

std::vector<bool> repeated_steps(const EventGraph& graph) {
  std::vector<bool> is_repeated(graph.steps.size());
  for (const Stop& stop : graph.stops) {
    for (std::size_t at = stop.first_step; at < stop.end_step; ++at) is_repeated[at] = true;
  }
  return is_repeated;
}

void settle_barriers(EventGraph& graph, const Rendezvous& rendezvous, const Deadline& deadline) {
  agree_on_active_lanes(graph, deadline);
  if (rendezvous.arrivals.empty() && rendezvous.stretches.empty()) return;
  Settlement settlement{graph, deadline, rendezvous.arrivals};
  meet_by_place(settlement);
  meet_by_count(settlement);
  define_idling(settlement, rendezvous);
  settlement.equations.solve();
  if (rendezvous.wants_dependencies) depend_across_lanes(settlement);
  apply_solution(settlement);
  std::erase_if(graph.stops, [](const Stop& stop) { return stop.when == never; });

  const std::vector<bool> is_repeated = repeated_steps(graph);
  for (const Gathering& gathering : settlement.gatherings) {
    record_meetings(settlement, gathering, is_repeated);
    record_edges(settlement, gathering);
    record_misalignment(settlement, gathering);
  }
}

}  // namespace fenceline::graph
