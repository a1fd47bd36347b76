// Settles the barriers of a graph: finds who may meet, solves for which barriers open, and then records the
// meetings, with their conditions as simple as the solution makes them.

#include <algorithm>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

/// Substitutes the solution into the graph and the instances. An unknown that no term mentions afterwards is
/// marked `Pending`, so that the engines do not branch on it.
void apply_solution(Settlement& settlement) {
  EventGraph& graph = settlement.graph;
  std::vector<Term*> fields = graph.all_terms();
  for (BarrierInstance& instance : settlement.instances) {
    for (BarrierInstance::Participant& participant : instance.participants)
      fields.insert(fields.end(), {&participant.meets, &participant.present, &participant.publishes});
    for (auto& [thread, when] : instance.missing) fields.push_back(&when);
    for (Exit& exit : instance.exits) fields.push_back(&exit.when);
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

/// Records who meets whom, and who is absent. A step that may repeat gets a `Meeting` with every participant
/// of another thread, since they must repeat with it. Any other step gets only one, which shows that the
/// graph has meetings.
void record_meetings(Settlement& settlement, const BarrierInstance& instance,
                     const std::vector<bool>& is_repeated) {
  EventGraph& graph = settlement.graph;
  for (const Arrival* receiver : instance.receivers) {
    settlement.deadline.poll();
    const Step& step = settlement.step(*receiver);
    for (const BarrierInstance::Participant& participant : instance.participants) {
      if (participant.arrival->thread == receiver->thread) continue;
      graph.waiting.meetings.push_back(
          {receiver->step, participant.arrival->step, graph.terms.both(step.guard, participant.meets)});
      if (!is_repeated[receiver->step]) break;
    }
    if (step.guard == never || step.success == always) continue;
    for (const auto& [thread, when] : instance.missing) {
      if (when != never && thread != receiver->thread)
        graph.waiting.absences.push_back({receiver->step, thread, when});
    }
  }
}

/// Adds `syncbar` from each participant that publishes to each receiver that waits and gets through.
void record_edges(Settlement& settlement, const BarrierInstance& instance) {
  Terms& terms = settlement.graph.terms;
  for (const BarrierInstance::Participant& participant : instance.participants) {
    if (!participant.arrival->event) continue;
    settlement.deadline.poll();
    const Term gives = terms.both(
        terms.given(participant.present, settlement.step(*participant.arrival).guard), participant.publishes);
    for (const Arrival* receiver : instance.receivers) {
      if (!receiver->event || !receiver->barrier->waits || receiver->thread == participant.arrival->thread)
        continue;
      const Term when = terms.both(gives, settlement.step(*receiver).success);
      if (when != never)
        settlement.graph.order.edges.push_back(
            {Base::Barrier, *participant.arrival->event, *receiver->event, when});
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

/// Adds a failure where an aligned barrier meets a thread that runs the same code, but is at another call or
/// in another iteration.
void record_misalignment(Settlement& settlement, const BarrierInstance& instance) {
  EventGraph& graph = settlement.graph;
  const auto body_of = [&](const Arrival& arrival) { return graph.program().threads[arrival.thread].body; };
  // For each body, whether some participant is at each of its places.
  std::map<std::size_t, std::map<std::vector<int>, Term>> places;
  for (const BarrierInstance::Participant& participant : instance.participants) {
    if (!participant.arrival->barrier->aligned_call) continue;
    Term& is_taken = places[body_of(*participant.arrival)][aligned_place(*participant.arrival)];
    is_taken = graph.terms.either(is_taken, participant.meets);
  }
  for (const Arrival* receiver : instance.receivers) {
    if (!receiver->barrier->aligned_call) continue;
    settlement.deadline.poll();
    const std::vector<int> own = aligned_place(*receiver);
    std::vector<Term> ways;
    for (const auto& [place, is_taken] : places[body_of(*receiver)]) {
      if (place != own) ways.push_back(is_taken);
    }
    const Term when = graph.terms.both(settlement.step(*receiver).guard, graph.terms.any(std::move(ways)));
    if (when == never) continue;
    graph.failures.push_back(
        {.step = receiver->step,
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

void Settlement::add(BarrierInstance instance) {
  define_results(*this, instance);
  instances.push_back(std::move(instance));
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
  if (rendezvous.arrivals.empty() && rendezvous.spans.empty()) return;
  Settlement settlement{graph, deadline, rendezvous.arrivals};
  meet_by_place(settlement);
  meet_by_count(settlement);
  define_idling(settlement, rendezvous);
  settlement.equations.solve();
  if (rendezvous.wants_dependencies) {
    depend_across_lanes(settlement);
    depend_on_exits(settlement);
  }
  apply_solution(settlement);
  std::erase_if(graph.stops, [](const Stop& stop) { return stop.when == never; });

  const std::vector<bool> is_repeated = repeated_steps(graph);
  for (const BarrierInstance& instance : settlement.instances) {
    record_meetings(settlement, instance, is_repeated);
    record_edges(settlement, instance);
    record_misalignment(settlement, instance);
  }
  if (rendezvous.wants_wait_order) add_wait_order(settlement);
}

}  // namespace fenceline::graph
