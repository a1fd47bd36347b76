#include "explore/search/barriers.hpp"

namespace fenceline::explore {
namespace {

std::uint32_t name_of_barrier(const State& state, const Event& arrival) {
  return state.threads[arrival.thread].instruction(state.stop_of(arrival)).other;
}

/// Calls `visit` with each other thread of the group, and its arrival or `initial_write`.
template <typename Visit>
void for_each_member(const State& state, Slot arrival, const Visit& visit) {
  const Event& own = state.graph[arrival];
  const auto is_alike = [&](Slot slot) {
    const Event& event = state.graph[slot];
    return event.op == Opcode::Arrive && name_of_barrier(state, event) == name_of_barrier(state, own);
  };
  const Slot* const steps = state.graph.steps(own.thread).begin();
  const std::ptrdiff_t earlier = std::count_if(steps, steps + own.step, is_alike);
  const std::vector<machine::Entry>& entries = state.subject.code.threads;
  for (std::size_t thread = 0; thread < entries.size(); ++thread) {
    if (thread == own.thread || entries[thread].group != entries[own.thread].group) continue;
    const Stack<Slot>& its_steps = state.graph.steps(thread);
    std::ptrdiff_t left = earlier;
    const Slot* const found = std::find_if(its_steps.begin(), its_steps.end(),
                                           [&](Slot slot) { return is_alike(slot) && left-- == 0; });
    visit(thread, found == its_steps.end() ? initial_write : *found);
  }
}

}  // namespace

std::vector<Slot> arrivals_meeting(const State& state, Slot arrival) {
  std::vector<Slot> others;
  for_each_member(state, arrival, [&](std::size_t, Slot other) {
    if (other != initial_write) others.push_back(other);
  });
  return others;
}

std::vector<ThreadId> threads_missing(const State& state, Slot arrival) {
  std::vector<ThreadId> missing;
  for_each_member(state, arrival, [&](std::size_t thread, Slot other) {
    const bool has_ended = state.threads[thread].now().op == Opcode::End && state.is_halted[thread] == 0;
    if (other == initial_write && !has_ended) missing.emplace_back(thread);
  });
  return missing;
}

std::vector<ThreadId> threads_exited(const State& state, Slot arrival) {
  std::vector<ThreadId> exited;
  for_each_member(state, arrival, [&](std::size_t thread, Slot other) {
    if (other == initial_write) exited.emplace_back(thread);
  });
  return exited;
}

bool is_misaligned(const State& state, Slot arrival) {
  const Event& own = state.graph[arrival];
  const std::vector<machine::Entry>& entries = state.subject.code.threads;
  return own.value != 0 && std::ranges::any_of(arrivals_meeting(state, arrival), [&](Slot slot) {
           const Event& other = state.graph[slot];
           return entries[other.thread].function == entries[own.thread].function && other.value != 0 &&
                  other.value != own.value;
         });
}

void add_causes_of_departure(State& state, Slot departure) {
  Graph& graph = state.graph;
  const Set own = graph.column(departure, causes);
  for_each_member(state, graph[departure].previous, [&](std::size_t thread, Slot arrival) {
    if (graph.steps(thread).empty()) return;
    const Slot cause = arrival != initial_write ? arrival : graph.steps(thread).back();
    unite(own, graph.column(cause, causes));
    insert(own, cause);
    if (arrival != initial_write)
      insert(graph.column(departure, *state.subject.rules->columns().meetings()), arrival);
  });
}

}  // namespace fenceline::explore
