// A vote, a shuffle or an exit orders no memory, but the threads that wait for it still go on only
// afterwards. `syncwait` says so, for the models in which threads run in order. Those use it beside `po`, so
// it needs only the last events before the wait and the first ones after it.

#include <algorithm>

#include "graph/barriers/settlement.hpp"
#include "graph/path.hpp"

namespace fenceline::graph {
namespace {

class WaitOrder {
 public:
  explicit WaitOrder(Settlement& settlement)
      : settlement_(settlement),
        graph_(settlement.graph),
        terms_(graph_.terms),
        awaited_(settlement.instances.size()),
        instance_at_(graph_.steps.size()) {
    for (std::size_t instance = 0; instance < awaited_.size(); ++instance) {
      for (const Arrival* receiver : settlement.instances[instance].receivers) {
        if (receiver->barrier->waits) instance_at_[receiver->step] = instance;
      }
    }
  }

  void add_edges() {
    for (std::size_t at = 0; at < instance_at_.size(); ++at) {
      if (instance_at_[at]) add_edges_after(graph_.steps[at], *instance_at_[at]);
    }
  }

 private:
  Term passes(const Step& step) { return terms_.both(step.guard, step.success); }

  /// Whether `po` leads through the event wherever `condition` is true, so that those beyond it need no edge.
  [[nodiscard]] bool is_on_the_way(std::size_t event, Term condition) const {
    return graph_.order.unsequenced.empty() && terms_.implies(condition, graph_.events[event].guard);
  }

  void add_edges_after(const Step& wait, std::size_t instance) {
    const Sources sources = awaited_by(instance);
    if (sources.empty()) return;
    const Term goes_on = passes(wait);
    for (std::size_t id = wait.end_event;
         id < graph_.events.size() && graph_.events[id].thread == wait.thread; ++id) {
      settlement_.deadline.spend(100 * sources.size());
      for (const auto& [source, when] : sources) {
        if (when != never && graph_.events[source].thread != wait.thread)
          graph_.order.edges.push_back({Base::Awaited, source, EventId(id), terms_.both(when, goes_on)});
      }
      if (is_on_the_way(id, goes_on)) return;
    }
  }

  /// The last events that are over when a thread gets to the step `end`, if `condition` is true: its own, and
  /// those that it has waited for since.
  Sources last_before(ThreadId thread, std::size_t end, Term condition) {
    Sources last;
    if (condition == never) return last;
    for (std::size_t at = end; at-- > 0 && graph_.steps[at].thread == thread;) {
      const Step& step = graph_.steps[at];
      settlement_.deadline.spend(20 * (1 + last.size()));
      if (terms_.excludes(condition, step.guard)) continue;
      if (instance_at_[at])
        last = unite(last, only_if(awaited_by(*instance_at_[at]), passes(step), terms_), terms_);
      for (std::size_t id = step.end_event; id-- > step.first_event;) {
        last = unite(last, {{EventId(id), always}}, terms_);
        if (is_on_the_way(id, condition)) return only_if(std::move(last), condition, terms_);
      }
    }
    return only_if(std::move(last), condition, terms_);
  }

  /// The last events that an instance waits for, other than through `syncbar`. Where two instances may come
  /// in either order, one sees only a part of what the other waits for.
  Sources awaited_by(std::size_t index) {
    if (awaited_[index]) return *awaited_[index];
    Sources& all = awaited_[index].emplace();
    const auto add = [&](const Sources& more) { all = unite(all, more, terms_); };
    const BarrierInstance& instance = settlement_.instances[index];
    for (const BarrierInstance::Participant& participant : instance.participants) {
      const Arrival& arrival = *participant.arrival;
      if (arrival.event) continue;
      add(last_before(
          arrival.thread, arrival.step,
          terms_.all({settlement_.step(arrival).guard, participant.present, participant.publishes})));
    }
    for (const Exit& exit : instance.exits) {
      const auto end = std::ranges::upper_bound(graph_.steps, exit.thread, {}, &Step::thread);
      add(last_before(exit.thread, end - graph_.steps.begin(), exit.when));
    }
    return all;
  }

  Settlement& settlement_;
  EventGraph& graph_;
  Terms& terms_;
  /// By instance. Unset until it is asked for.
  std::vector<std::optional<Sources>> awaited_;
  /// By step: the instance that it waits at, if any.
  std::vector<std::optional<std::size_t>> instance_at_;
};

}  // namespace

void add_wait_order(Settlement& settlement) { WaitOrder(settlement).add_edges(); }

}  // namespace fenceline::graph
