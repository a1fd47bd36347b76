// A dependency is not real if the code has no way for the read to influence the event. It is real if the
// thread, run alone with another value for that read, does without the event. Sometimes neither test
// decides, as for `y = r - r`, and that takes a solver.

#include "explore/leaves/guesses.hpp"

namespace fenceline::explore {
namespace {

/// Runs one thread with another value for one of its reads.
class Variation {
 public:
  Variation(const State& state, const Event& read, const Event& event)
      : state_(state),
        graph_(state.graph),
        read_(read),
        event_(event),
        thread_(state.subject.code, read.thread) {}

  /// Whether some value is sure to make a difference.
  bool finds_difference() {
    if (may_merge_reads()) return false;
    std::set<Value> values = {0, 1, -1, read_.value + 1, read_.value - 1};
    const machine::Entry& entry = state_.subject.code.threads[read_.thread];
    values.insert(entry.frame.begin(), entry.frame.end());
    const IntType type = thread_.instruction(state_.stop_of(read_)).type;
    return std::ranges::any_of(values, [&](Value value) { return differs_with(wrap(value, type)); });
  }

 private:
  [[nodiscard]] const Event& original(std::size_t step) const {
    return graph_[graph_.steps(read_.thread)[step]];
  }

  /// Whether a compiler could have given a read before the event the value of an earlier access.
  [[nodiscard]] bool may_merge_reads() const {
    std::map<CellId, Value> last;
    for (std::size_t step = 0; step < event_.step; ++step) {
      const Event& access = original(step);
      if (!access.is_access()) continue;
      const auto [known, is_new] = last.try_emplace(access.cell, access.value);
      if (!is_new && access.is_read() && known->second == access.value) return true;
      known->second = access.value;
    }
    return false;
  }

  [[nodiscard]] bool does_the_same(const machine::Stop& stop) const {
    return is_write(stop.op) && stop.cell == event_.cell && stop.value == event_.value;
  }

  /// What a step of the varied run is told. It is what the thread was told at that instruction, or else at
  /// that cell. A read that the thread did not make before finds what the thread last saw there.
  machine::Answer answer(const std::map<CellId, Value>& last, std::vector<bool>& is_used) const {
    const machine::Stop& stop = thread_.now();
    for (std::size_t step = 0; step < is_used.size(); ++step) {
      if (is_used[step] || state_.stop_of(original(step)).at != stop.at) continue;
      is_used[step] = true;
      // A later read may have been merged too.
      if (step > event_.step && last.contains(stop.cell)) break;
      return {original(step).value, original(step).fails_spuriously};
    }
    if (last.contains(stop.cell)) return {last.at(stop.cell)};
    for (std::size_t step = 0; step < is_used.size(); ++step) {
      if (original(step).is_read() && original(step).cell == stop.cell) return {original(step).value};
    }
    return {};
  }

  bool differs_with(Value value) {
    if (value == read_.value) return false;
    std::vector<bool> is_used(graph_.steps(read_.thread).size());
    std::map<CellId, Value> last;
    const std::size_t instruction = state_.stop_of(event_).at;
    bool has_failed_spuriously = false;
    for (thread_.start(state_.plan.limits); thread_.now().op < Opcode::End;) {
      const machine::Stop stop = thread_.now();
      const bool is_later = thread_.steps() > read_.step;
      if (is_later && event_.is_read() && stop.at == instruction) return stop.cell != event_.cell;
      if (is_later && event_.is_write() && does_the_same(stop) && !is_another_write(stop)) return false;
      machine::Answer told = answer(last, is_used);
      if (thread_.steps() == read_.step) told.value = value;
      has_failed_spuriously = has_failed_spuriously || told.fails_spuriously;
      if (is_access(stop.op)) last[stop.cell] = is_write(stop.op) ? stop.value : told.value;
      thread_.resume(told);
    }
    const Opcode end = thread_.now().op;
    return event_.is_write() && !has_failed_spuriously && end != Opcode::Bound && end != Opcode::Repeat;
  }

  /// Whether the instruction had the event's effect before the change too, outside any loop. It then does not
  /// stand in for the event.
  [[nodiscard]] bool is_another_write(const machine::Stop& stop) const {
    if (!thread_.function().loops.empty() || stop.at == state_.stop_of(event_).at) return false;
    return std::ranges::any_of(graph_.steps(read_.thread), [&](Slot slot) {
      const machine::Stop& before = state_.stop_of(graph_[slot]);
      return before.at == stop.at && does_the_same(before);
    });
  }

  const State& state_;
  const Graph& graph_;
  const Event& read_;
  const Event& event_;
  machine::Thread thread_;
};

}  // namespace

std::optional<std::size_t> add_real_dependencies(const State& state, ExecutionBuilder& builder,
                                                 Execution& execution) {
  const std::size_t size = execution.events.size();
  BitMatrix reads_from(size);
  for (std::size_t id = 0; id < size; ++id) {
    if (const std::optional<std::size_t> source = execution.events[id].source) reads_from.add(*source, id);
  }
  const auto event_at = [&](std::size_t id) -> const Event& { return state.graph[builder.slot_of(id)]; };
  BitMatrix possible(size);
  for (const Execution::Edge& edge : execution.edges) {
    if (edge.base == Base::Barrier || edge.base == Base::Awaited ||
        (edge.base != Base::Address && !execution.events[edge.to].is_write()))
      continue;
    const Event& read = event_at(edge.from);
    if (builder.slice(read.thread, state.stop_of(event_at(edge.to)).at)[state.stop_of(read).at])
      possible.add(edge.from, edge.to);
  }
  std::optional<std::size_t> undecided;
  (possible & (possible | reads_from).closure().inverse()).for_each([&](std::size_t read, std::size_t event) {
    if (Variation(state, event_at(read), event_at(event)).finds_difference()) {
      execution.edges.push_back({Base::RealDependency, read, event});
    } else if (!undecided) {
      undecided = read;
    }
  });
  return undecided;
}

}  // namespace fenceline::explore
