// A barrier that does not wait for a thread which has exited still waits until it has. So the writes behind
// the barrier depend on the reads that decide the exit, and cannot be what those reads see. That is only a
// control dependency: an exit orders no memory.

#include <algorithm>

#include "graph/barriers/settlement.hpp"
#include "graph/barriers/term_sources.hpp"

namespace fenceline::graph {
namespace {

/// For each instance, the reads that decide the exits which it waits for itself. Records those exits.
std::vector<Sources> sources_of_exits(Settlement& settlement) {
  EventGraph& graph = settlement.graph;
  std::vector<Term> conditions;
  for (const BarrierInstance& instance : settlement.instances) {
    for (const Exit& exit : instance.exits) conditions.push_back(exit.when);
  }
  if (conditions.empty()) return {};
  settlement.equations.substitute(conditions);
  SourcesOfTerms known = reads_of_written_cells(graph);
  propagate(graph.terms, conditions, known);
  std::vector<Sources> sources;
  auto condition = conditions.begin();
  for (const BarrierInstance& instance : settlement.instances) {
    Sources& own = sources.emplace_back();
    for (const Exit& exit : instance.exits) {
      const Exit solved{exit.thread, *condition++};
      const auto found = known.find(solved.when);
      if (found == known.end()) continue;
      settlement.deadline.spend(20 * (own.size() + graph.order.exits.size()));
      own = unite(own, only_if(found->second, solved.when, graph.terms), graph.terms);
      if (std::ranges::count(graph.order.exits, solved) == 0) graph.order.exits.push_back(solved);
    }
  }
  return sources;
}

/// Follows those reads along each thread, and on to the threads that it meets later.
class ExitSources {
 public:
  ExitSources(Settlement& settlement, std::vector<Sources> own)
      : settlement_(settlement),
        terms_(settlement.graph.terms),
        opening_(std::move(own)),
        is_visited_(opening_.size()),
        instance_of_(settlement.arrivals.size()),
        after_(settlement.arrivals.size()) {
    for (std::size_t instance = 0; instance < opening_.size(); ++instance) {
      for (const Arrival* receiver : settlement.instances[instance].receivers) {
        if (receiver->barrier->waits) instance_of_[index_of(receiver)] = instance;
      }
    }
  }

  [[nodiscard]] bool is_first_in_thread(std::size_t arrival) const {
    return arrival == 0 || settlement_.arrivals[arrival - 1].thread != settlement_.arrivals[arrival].thread;
  }

  /// What the thread has waited for, here and at its earlier arrivals.
  Sources after(std::size_t arrival) {
    std::size_t next = arrival;
    while (!after_[next] && !is_first_in_thread(next)) --next;
    for (; next <= arrival; ++next) {
      if (after_[next]) continue;
      const std::optional<std::size_t> instance = instance_of_[next];
      const Sources here =
          instance ? only_if(opening(*instance), settlement_.arrivals[next].guard, terms_) : Sources();
      after_[next] = unite(before(next), here, terms_);
    }
    return after_[arrival].value();
  }

 private:
  [[nodiscard]] std::size_t index_of(const Arrival* arrival) const {
    return arrival - settlement_.arrivals.data();
  }

  Sources before(std::size_t arrival) { return is_first_in_thread(arrival) ? Sources() : after(arrival - 1); }

  /// Where instances may come in either order, one sees only a part of the other's sources.
  Sources opening(std::size_t instance) {
    if (is_visited_[instance]) return opening_[instance];
    is_visited_[instance] = true;
    for (const BarrierInstance::Participant& participant : settlement_.instances[instance].participants) {
      const Sources brought = only_if(before(index_of(participant.arrival)),
                                      terms_.both(participant.meets, participant.publishes), terms_);
      settlement_.deadline.spend(20 * (brought.size() + opening_[instance].size()));
      opening_[instance] = unite(opening_[instance], brought, terms_);
    }
    return opening_[instance];
  }

  Settlement& settlement_;
  Terms& terms_;
  // By instance.
  std::vector<Sources> opening_;
  std::vector<bool> is_visited_;
  // By arrival.
  std::vector<std::optional<std::size_t>> instance_of_;
  std::vector<std::optional<Sources>> after_;
};

}  // namespace

void depend_on_exits(Settlement& settlement) {
  EventGraph& graph = settlement.graph;
  std::vector<Sources> own = sources_of_exits(settlement);
  if (graph.order.exits.empty()) return;
  ExitSources sources(settlement, std::move(own));
  const std::vector<Arrival>& arrivals = settlement.arrivals;
  for (std::size_t at = 0; at < arrivals.size(); ++at) {
    const bool is_last = at + 1 == arrivals.size() || sources.is_first_in_thread(at + 1);
    const std::size_t end = is_last ? graph.events.size() : settlement.step(arrivals[at + 1]).end_event;
    const Sources reads = sources.after(at);
    for (std::size_t id = settlement.step(arrivals[at]).end_event;
         id < end && graph.events[id].thread == arrivals[at].thread; ++id) {
      if (!graph.events[id].is_write()) continue;
      settlement.deadline.spend(100 * reads.size());
      for (const auto& [read, when] : reads) {
        if (when == never || graph.events[read].thread == arrivals[at].thread) continue;
        graph.order.edges.push_back({Base::Control, read, EventId(id), when});
        graph.order.through_exits.emplace(read, EventId(id));
      }
    }
  }
}

}  // namespace fenceline::graph
