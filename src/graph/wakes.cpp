#include "graph/wakes.hpp"

namespace fenceline::graph {
namespace {

/// Adds `syncbar` edges from the events before a notification to the read of the sleep that it ends. C++ does
/// not say that a notification synchronizes. But it comes before the wake-up in time, and the order of
/// seq_cst operations respects that.
void order_after(EventGraph& graph, const Wake& wake, const Wakeups& wakeups) {
  const auto is_ordered = [&](std::size_t id) {
    return wakeups.ordered == Wakeups::Ordered::All || graph.events[id].label.tags.has(Tag::SeqCst);
  };
  const Step& notification = graph.steps[wake.step];
  const EventId read = graph.waiting.sleeps[wake.sleep].read;
  if (graph.lowered->translation().vocabulary != Vocabulary::C || !is_ordered(read)) return;
  for (std::size_t id = notification.first_event;
       id-- > 0 && graph.events[id].thread == notification.thread;) {
    if (is_ordered(id)) graph.order.edges.push_back({Base::Barrier, EventId(id), read, wake.when});
  }
}

}  // namespace

bool notifies_one(const EventGraph& graph, const Step& step) {
  const auto* notify = std::get_if<Notify>(&graph.instruction(step).operation);
  return notify != nullptr && !notify->all;
}

void add_wakes(EventGraph& graph, const Wakeups& wakeups) {
  Terms& terms = graph.terms;
  for (std::size_t at = 0; at < graph.steps.size(); ++at) {
    const Step& step = graph.steps[at];
    for (std::size_t i = 0; i < graph.waiting.sleeps.size() && notifies_one(graph, step); ++i) {
      const Event& look = graph.events[graph.waiting.sleeps[i].read];
      if (!graph.waiting.sleeps[i].wakes || look.thread == step.thread) continue;
      const Term may =
          terms.all({step.guard, graph.waiting.sleeps[i].when, terms.equal(step.result, look.address)});
      if (may == never) continue;
      const Term when = graph.add_variable(
          {.kind = Variable::Kind::Choice, .guard = may, .thread = look.thread}, bool_type);
      order_after(graph, graph.waiting.wakes.emplace_back(Wake{at, i, when}), wakeups);
    }
  }
}

}  // namespace fenceline::graph
