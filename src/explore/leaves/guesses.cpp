#include "explore/leaves/guesses.hpp"

#include <utility>

#include "explore/search/load_buffering.hpp"

namespace fenceline::explore {
namespace {

class Fulfilments {
 public:
  Fulfilments(State& state, const std::function<void()>& visit)
      : state_(state), graph_(state.graph), visit_(visit) {
    for (const Slot slot : state.order) {
      if (graph_[slot].is_read() && graph_[slot].anchor == future_write) guessed_.push_back(slot);
    }
  }

  void try_from(std::size_t index) {
    if (index == guessed_.size()) {
      if (guessed_.empty() || (state_.process ? are_all_on_cycles() : has_the_canonical_guesses())) visit_();
      return;
    }
    Event& read = graph_[guessed_[index]];
    const IntType type = state_.threads[read.thread].instruction(state_.stop_of(read)).type;
    for (const Slot write : graph_.writes(read.cell)) {
      if (wrap(graph_[write].value, type) != read.value) continue;
      read.anchor = write;
      state_.work += 1000;
      try_from(index + 1);
    }
    read.anchor = future_write;
  }

 private:
  [[nodiscard]] bool are_all_on_cycles() const {
    return std::ranges::all_of(guessed_, [&](Slot read) {
      std::vector<Slot> sources = {graph_[read].anchor};
      for (std::size_t next = 0; next < sources.size(); ++next) {
        const ConstSet before = graph_.column(sources[next], causes);
        if (has(before, read)) return true;
        for (const Slot other : guessed_) {
          if (has(before, other) && std::ranges::count(sources, graph_[other].anchor) == 0)
            sources.push_back(graph_[other].anchor);
        }
      }
      return false;
    });
  }

  /// Runs the threads as far as their reads' sources allow. When all are stuck, the first that may guess
  /// does.
  [[nodiscard]] bool has_the_canonical_guesses() const {
    std::vector<std::size_t> done(state_.threads.size());
    std::size_t guesses = 0;
    while (true) {
      advance(done);
      const std::optional<std::size_t> thread = first_that_may_guess(done);
      if (!thread) return guesses == guessed_.size();
      if (std::ranges::count(guessed_, graph_.steps(*thread)[done[*thread]]) == 0) return false;
      ++done[*thread];
      ++guesses;
    }
  }

  void advance(std::vector<std::size_t>& done) const {
    const auto is_done = [&](Slot slot) {
      return slot == initial_write || graph_[slot].step < done[graph_[slot].thread];
    };
    const auto is_ready = [&](Slot slot) {
      bool has_causes = !graph_[slot].is_read() || is_done(graph_[slot].anchor);
      if (graph_[slot].op == Opcode::Depart)
        for_each_slot(graph_.column(slot, causes),
                      [&](Slot cause) { has_causes = has_causes && is_done(cause); });
      return has_causes;
    };
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (std::size_t thread = 0; thread < done.size(); ++thread) {
        const Stack<Slot>& steps = graph_.steps(thread);
        for (; done[thread] < steps.size() && is_ready(steps[done[thread]]); ++done[thread]) has_moved = true;
      }
    }
  }

  [[nodiscard]] std::optional<std::size_t> first_that_may_guess(const std::vector<std::size_t>& done) const {
    for (std::size_t thread = 0; thread < done.size(); ++thread) {
      if (done[thread] == graph_.steps(thread).size()) continue;
      const Event& read = graph_[graph_.steps(thread)[done[thread]]];
      const auto values = state_.plan.guesses.find(guesser(state_, thread, read.step));
      if (read.is_read() && values != state_.plan.guesses.end() &&
          values->second.contains(graph_[read.anchor].value))
        return thread;
    }
    return std::nullopt;
  }

  State& state_;
  Graph& graph_;
  const std::function<void()>& visit_;
  std::vector<Slot> guessed_;
};

}  // namespace

void for_each_fulfilment(State& state, const std::function<void()>& visit) {
  Fulfilments(state, visit).try_from(0);
}

}  // namespace fenceline::explore
