#include "grid/search/search.hpp"

namespace fenceline::grid {
namespace {

/// Points of the present run that the next can start from.
class Snapshots {
 public:
  /// Takes one if the work since the last is worth more than a copy.
  void offer(const State& state) {
    const Work work = 3 * state.instructions + 300 * (state.tick + std::uint64_t{state.choices});
    if (work < next_) return;
    const Work weight = state.weight();
    if (work >= last_work() + weight && held_ + weight < most_weight) {
      taken_.push_back({state, work, weight});
      held_ += weight;
    }
    next_ = std::max(last_work() + weight, work + weight / 4);
  }

  /// The last one before a choice. It is null if there is none.
  const State* before(Index choice) {
    for (; !taken_.empty() && taken_.back().state.choices > choice; taken_.pop_back()) held_ -= taken_.back().weight;
    next_ = taken_.empty() ? 0 : taken_.back().work + taken_.back().weight;
    return taken_.empty() ? nullptr : &taken_.back().state;
  }

 private:
  /// A unit is about 8 bytes.
  static constexpr Work most_weight = 50'000'000;

  struct Snapshot {
    State state;
    Work work = 0;
    Work weight = 0;
  };
  [[nodiscard]] Work last_work() const { return taken_.empty() ? 0 : taken_.back().work; }

  std::deque<Snapshot> taken_;
  Work next_ = 0;
  Work held_ = 0;
};

}  // namespace

std::uint64_t search(const Subject& subject, const Plan& plan, Notes& notes, Oracle& oracle, Judge& judge) {
  // A fault is judged soon, since the rest of its run may be long.
  constexpr std::uint64_t instructions_after_a_fault = 2'000'000;
  const auto started = Deadline::Clock::now();
  auto announced = started;
  Choices choices;
  Snapshots snapshots;
  std::optional<Machine> machine(std::in_place, subject, plan, notes, choices, oracle);
  for (std::uint64_t runs = 1;; ++runs) {
    const State& state = machine->state();
    std::size_t judged = 0;
    for (std::uint64_t quiet_until = state.instructions; machine->step();) {
      if (runs > 1 && machine->is_at_a_choice()) snapshots.offer(state);
      if (state.suspicions.size() == judged) quiet_until = state.instructions;
      if (state.instructions - quiet_until < instructions_after_a_fault) continue;
      judged = state.suspicions.size();
      judge.judge_suspicions(state);
      if (!judge.has_aims()) return runs;
    }
    judge.judge_end(*machine);
    if (!judge.has_aims() || notes.lessons != plan.lessons) return runs;
    if (const auto now = Deadline::Clock::now(); subject.task.options.progress && now - announced > std::chrono::milliseconds(100)) {
      announced = now;
      subject.task.options.progress({.executions = runs, .seconds = std::chrono::duration<double>(now - started).count(),
                                     .estimated_executions = static_cast<double>(runs) / choices.progress()});
    }
    const Index choice = choices.advance();
    if (choice == none) return runs;
    judge.go_back_to(choice);
    if (const State* const earlier = snapshots.before(choice)) {
      subject.task.deadline.spend(earlier->weight());
      machine->go_back_to(*earlier);
    } else {
      machine.emplace(subject, plan, notes, choices, oracle);
    }
  }
}

}  // namespace fenceline::grid
