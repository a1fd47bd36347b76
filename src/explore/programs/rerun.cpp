#include "explore/programs/rerun.hpp"

namespace fenceline::explore {

Rerun::Rerun(const State& state, const machine::Ordering& ordering, bool is_traced, machine::Flows* flows)
    : process(*state.subject.blueprint, ordering, state.subject.task.options, is_traced, flows),
      state_(state) {
  threads.reserve(state.threads.size());
  for (std::size_t index = 0; index < state.threads.size(); ++index)
    threads.emplace_back(state.subject.code, index, &process).start(state.plan.limits);
}

void Rerun::take_steps(const std::function<bool(Slot)>& is_wanted) {
  const Graph& graph = state_.graph;
  std::vector<Slot> slots;
  std::ranges::copy_if(state_.order, std::back_inserter(slots), is_wanted);
  std::ranges::sort(slots, {}, [&](Slot slot) {
    return state_.process->pause(graph[slot].thread, graph[slot].step + 1).stamp;
  });
  for (const Slot slot : slots) {
    machine::Thread& thread = threads[graph[slot].thread];
    const machine::Stop& original = state_.stop_of(graph[slot]);
    // A thread that uses the dead local of another finds it dead, or not, by which of the two has run first.
    if (thread.steps() != graph[slot].step || thread.now().op != original.op ||
        thread.now().cell != original.cell)
      continue;
    machine::Answer answer = state_.answer_for(slot);
    if (answer.writer < threads.size() && threads[answer.writer].steps() <= answer.write_step)
      answer.writer = machine::Answer::unknown;
    thread.resume(answer);
  }
}

Work Rerun::work() const {
  Work all = 20'000;
  for (const machine::Thread& thread : threads) all += 4 * thread.work();
  return all;
}

}  // namespace fenceline::explore
