#include "grid/search/search.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace fenceline::grid {
namespace {

Work work_of(const State& state) {
  return 5 * state.instructions + 500 * (state.tick + std::uint64_t{state.choices} + state.threads.size());
}

/// Points of the present run that the next can start from.
class Snapshots {
 public:
  /// Takes one if the work since the last is worth more than a copy.
  void offer(const State& state) {
    const Work work = work_of(state);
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
    for (; !taken_.empty() && taken_.back().state.choices > choice; taken_.pop_back())
      held_ -= taken_.back().weight;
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

class Search {
 public:
  Search(const Subject& subject, const Plan& plan, Notes& notes, Oracle& oracle, Judge& judge)
      : subject_(subject), plan_(plan), notes_(notes), oracle_(oracle), judge_(judge), choices_(plan.seed) {}

  std::uint64_t run() {
    std::optional<Machine> machine(std::in_place, subject_, plan_, notes_, choices_, oracle_);
    while (finish_run(*machine) && plan_.seed == 0) {
      announce();
      if (is_hopeless()) return give_up(machine->state());
      const Index choice = choices_.advance();
      if (choice == none) break;
      judge_.go_back_to(choice);
      if (const State* const earlier = snapshots_.before(choice)) {
        spend(earlier->weight());
        machine->go_back_to(*earlier);
      } else {
        machine.emplace(subject_, plan_, notes_, choices_, oracle_);
      }
    }
    return runs_;
  }

 private:
  void spend(Work work) {
    work_ += work;
    subject_.task.deadline.spend(work);
  }

  /// Returns whether the search goes on.
  bool finish_run(Machine& machine) {
    // A fault is judged soon, since the rest of its run may be long.
    constexpr std::uint64_t instructions_after_a_fault = 2'000'000;
    const State& state = machine.state();
    const Work before = work_of(state);
    std::size_t judged = 0;
    ++runs_;
    for (std::uint64_t quiet_until = state.instructions; machine.step();) {
      if (runs_ > 1 && machine.is_at_a_choice()) snapshots_.offer(state);
      if (state.suspicions.size() == judged) quiet_until = state.instructions;
      if (state.instructions - quiet_until < instructions_after_a_fault) continue;
      if (rests_on_hoisted_loads()) return false;
      judged = state.suspicions.size();
      judge_.judge_suspicions(state);
      if (!judge_.has_aims()) return false;
    }
    work_ += work_of(state) - before;
    if (rests_on_hoisted_loads()) return false;
    judge_.judge_end(machine);
    // A run whose guess has not come true is none of the program's.
    if (!state.guesses.empty()) notes_.lessons = plan_.lessons;
    return judge_.has_aims() && notes_.lessons == plan_.lessons;
  }

  /// The races of such a run may not be the source's. So it is not judged, and its other lessons are dropped.
  bool rests_on_hoisted_loads() {
    if (notes_.lessons.hoisted == plan_.lessons.hoisted) return false;
    notes_.lessons.hoisted = std::exchange(notes_.lessons, plan_.lessons).hoisted;
    return true;
  }

  void announce() {
    const auto now = Deadline::Clock::now();
    if (!subject_.task.options.progress || now - announced_ < std::chrono::milliseconds(100)) return;
    announced_ = now;
    subject_.task.options.progress(
        {.executions = runs_,
         .seconds = std::chrono::duration<double>(now - started_).count(),
         .estimated_executions = static_cast<double>(runs_) / choices_.progress()});
  }

  /// At the pace so far it would take weeks. The estimate is rough, so it first has a fair try.
  [[nodiscard]] bool is_hopeless() const {
    constexpr Work fair_try = 500'000'000;
    constexpr double weeks = 1e15;
    return work_ > subject_.task.patience.value_or(UINT64_MAX) ||
           (work_ > fair_try && static_cast<double>(work_) / choices_.progress() > weeks);
  }

  /// A search in order varies only the end of a run, so the last tries are random.
  std::uint64_t give_up(const State& state) {
    constexpr Work for_samples = 1'000'000'000;
    const std::string cause = busiest_cell(state);
    for (std::uint64_t seed = 1,
                       end = work_ + std::min(for_samples, subject_.task.patience.value_or(UINT64_MAX) / 4);
         work_ < end && judge_.has_aims() && notes_.lessons == plan_.lessons; ++seed) {
      Plan random = plan_;
      random.seed = seed + subject_.task.options.seed % UINT32_MAX;
      judge_.go_back_to(none);
      Search sample(subject_, random, notes_, oracle_, judge_);
      runs_ += sample.run();
      work_ += sample.work_;
    }
    judge_.gaps.insert(fmt::format(
        "{} too many orders to try them all (only {} were tried): check a smaller launch", cause, runs_));
    return runs_;
  }

  /// The start of a sentence about the cell with the most choices.
  [[nodiscard]] std::string busiest_cell(const State& state) const {
    const Log& log = state.log;
    const auto choices_at = [&](const Cell& cell) {
      return std::ranges::count_if(cell.reads,
                                   [&](Index read) { return choices_.is_open(log.access(read).choice); });
    };
    const auto cell = std::ranges::max_element(log.cells, {}, choices_at);
    if (cell == log.cells.end() || choices_at(*cell) == 0 || subject_.is_litmus) return "the threads have";
    const Spot& spot = log.events[cell->reads.front()].spot;
    const bool is_on_host = state.threads[spot.thread].is_on_host;
    const Image& image = subject_.image(is_on_host);
    const machine::PlaceId place = own_place(image, subject_.stack_at(is_on_host, spot.at, spot.path));
    const Frame frame = place != machine::no_id ? image.places[place].frame : Frame();
    return fmt::format("the accesses that read {} ({}:{}) have",
                       name_of_bytes(subject_, *state.memory.find(cell->address), cell->address, cell->size),
                       std::filesystem::path(frame.file).filename().string(), frame.line);
  }

  const Subject& subject_;
  const Plan& plan_;
  Notes& notes_;
  Oracle& oracle_;
  Judge& judge_;
  Choices choices_;
  Snapshots snapshots_;
  std::uint64_t runs_ = 0;
  Work work_ = 0;
  Deadline::Clock::time_point started_ = Deadline::Clock::now();
  Deadline::Clock::time_point announced_ = started_;
};

}  // namespace

std::uint64_t search(const Subject& subject, const Plan& plan, Notes& notes, Oracle& oracle, Judge& judge) {
  return Search(subject, plan, notes, oracle, judge).run();
}

}  // namespace fenceline::grid
