#include "explore/search/sinking.hpp"

#include "cat/evaluator.hpp"

namespace fenceline::explore {
namespace {

/// Asks the model about a thread with just these two accesses, to different cells.
bool keeps_order(const Subject& subject, LabelId first, LabelId second) {
  const TestLayout layout{.threads = {{.placement = {.subgroup = 0}}}};
  Execution execution{.layout = &layout, .threads = {{.first_repeated = 2, .end_event = 2}}};
  for (const LabelId id : {first, second}) {
    const EventLabel& label = subject.code.labels[id];
    using Kind = Execution::Event::Kind;
    execution.events.push_back({.kind = label.tags.has(Tag::Write) ? Kind::Write : Kind::Read,
                                .label = label,
                                .thread = ThreadId(0),
                                .address = address_of(execution.events.size())});
  }
  execution.coherence.reset(2);
  execution.fence_order.reset(2);
  const Deadline deadline{Options{.max_memory = SIZE_MAX}};
  cat::Evaluator evaluator(subject.task.model, deadline);
  evaluator.load(execution);
  return evaluator.value(subject.task.model.ordered_chain).has(0, 1);
}

bool is_kept_before(State& state, const Event& event, LabelId later) {
  const auto [known, is_new] = state.kept_orders.try_emplace({event.label, later});
  if (is_new) known->second = keeps_order(state.subject, event.label, later);
  return known->second;
}

}  // namespace

// It leaves out only writes that `questions/reordering.cpp` would not withhold.
void note_sinking_writes(State& state, std::size_t thread) {
  const Graph& graph = state.graph;
  const Stack<Slot>& steps = graph.steps(thread);
  const std::size_t since = state.threads[thread].now().since;
  const Event* const wait =
      since < steps.size() && graph[steps[since]].is_read() ? &graph[steps[since]] : nullptr;
  const auto place_of = [&](std::size_t step) {
    return state.process->user_place_at(state.process->spot_of(thread, step));
  };
  for (std::size_t step = 0; step < since && state.subject.properties().has_ordered; ++step) {
    const Event& write = graph[steps[step]];
    if (!write.is_write()) continue;
    const machine::Stop& stop = state.stop_of(write);
    if (stop.writes_back || state.plan.sinking_writes.has(stop.site) ||
        machine::is_companion(state.subject.blueprint->cells[write.cell].address))
      continue;
    const bool stays =
        wait != nullptr &&
        (wait->cell == write.cell || place_of(step) == place_of(since) ||
         is_kept_before(state, write, wait->label) ||
         (write.finishes_update() && is_kept_before(state, graph[write.previous], wait->label)));
    if (!stays) state.gaps.sinking_writes.refuted.add(stop.site);
  }
}

}  // namespace fenceline::explore
