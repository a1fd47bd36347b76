#pragma once

#include <functional>

#include "explore/search/state.hpp"

namespace fenceline::explore {

/// For a run whose plain accesses just find whatever is there.
class AnyOrder final : public machine::Ordering {
 public:
  [[nodiscard]] bool is_before(std::size_t, std::size_t, std::size_t, std::size_t) const override {
    return true;
  }
};

/// Runs the threads of a real program again, in a process of its own, on the values of a graph.
class Rerun {
 public:
  /// The state and the ordering must outlive it.
  Rerun(const State& state, const machine::Ordering& ordering, bool is_traced,
        machine::Flows* flows = nullptr);

  machine::Process process;
  std::vector<machine::Thread> threads;

  /// Takes the steps of the events that are wanted, in the order in which the search has. Their causes must
  /// be wanted too.
  void take_steps(const std::function<bool(Slot)>& is_wanted);
  [[nodiscard]] Work work() const;

 private:
  const State& state_;
};

}  // namespace fenceline::explore
