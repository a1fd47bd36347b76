#include "explore/rounds.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>

#include "explore/engine.hpp"
#include "support/limits.hpp"

namespace fenceline::explore {
namespace {

/// The most regions in a round, and so the most threads that can help.
constexpr std::size_t most_regions = 64;
/// What a region gets in a round. Going to its start again takes about a hundredth of that.
constexpr Work turn_of_work = 2'000'000;

}  // namespace

struct Rounds::Worker {
  Worker(const Subject& subject, const Plan& plan, std::size_t blocks) : state(subject, plan, blocks) {}

  /// A deadline is for one thread. The one that runs the rounds polls the task's.
  const Deadline deadline{Options{.max_memory = SIZE_MAX}};
  State state;
  Walk walk{state};
  Judge judge{state, deadline};
};

Rounds::Rounds(const Subject& subject, const Plan& plan)
    : subject_(subject),
      plan_(plan),
      workers_(std::clamp<std::size_t>(subject.task.options.threads, 1, most_regions)) {
  const std::optional<std::uint64_t> samples = subject.task.options.sample;
  // A region of samples has the number of its next one. It takes each `most_regions`-th from there.
  regions_.resize(samples ? std::min<std::uint64_t>(*samples, most_regions) : 1);
  for (std::size_t index = 0; index < regions_.size(); ++index) regions_[index].fixed = index;
}

Rounds::~Rounds() = default;

/// Starts the task again, with a larger graph, each time that it runs out of slots.
template <typename Task>
auto Rounds::with_enough_slots(std::size_t worker, const Task& task) {
  std::unique_ptr<Worker>& own = workers_[worker];
  if (!own) own = std::make_unique<Worker>(subject_, plan_, 1);
  while (true) {
    own->state.forget();
    try {
      return task(*own);
    } catch (const OutOfSlots&) {
      const std::size_t blocks = own->state.graph.blocks();
      if (blocks * slots_in_a_block > limits::explored_steps) {
        const std::string why =
            fmt::format("an execution has more than the limit of {} steps", limits::explored_steps);
        if (subject_.is_program()) throw Interrupted{Interrupted::Cause::Budget, why};
        throw Refusal(subject_.layout().source->error({}, why));
      }
      own = std::make_unique<Worker>(subject_, plan_, blocks + 1 + blocks / 2);
    }
  }
}

Rounds::Outcome Rounds::visit(std::size_t worker, const Region& region, const Goals& goals, bool may_split) {
  const Options& options = subject_.task.options;
  return with_enough_slots(worker, [&](Worker& own) {
    Outcome outcome;
    own.judge.begin(goals);
    const Walk::AtLeaf at_leaf = [&] {
      return own.judge.look_at_leaf() &&
             (own.state.gaps.needs.size() == 0 || own.state.work < turn_of_work / 10);
    };
    if (options.sample) {
      std::uint64_t next = region.fixed;
      for (; next < *options.sample && own.state.work < turn_of_work; next += most_regions)
        own.walk.sample(hash_of(std::array{options.seed, next}), own.state.work + turn_of_work, at_leaf);
      if (next < *options.sample) outcome.rest = {{.fixed = next}};
    } else {
      outcome.rest = own.walk.visit(region, turn_of_work, may_split, at_leaf);
    }
    outcome.findings = own.judge.take_findings();
    outcome.gaps = std::move(own.state.gaps);
    if (own.state.process) {
      outcome.gaps.counter_uses = own.state.process->counter_uses();
      outcome.gaps.hazards.refuted = own.state.process->hazards();
      outcome.gaps.omission = own.state.process->omission();
    }
    outcome.work = own.state.work;
    return outcome;
  });
}

bool Rounds::may_split(std::size_t index) const { return regions_.size() + index < most_regions; }

std::vector<Rounds::Outcome> Rounds::visit_in_parallel(std::size_t threads, const Goals& goals) {
  std::vector<Outcome> outcomes(regions_.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t worker) {
    for (std::size_t index = next++; index < outcomes.size() && !subject_.task.deadline.time_is_up();
         index = next++)
      outcomes[index] = visit(worker, regions_[index], goals, may_split(index));
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t worker = 1; worker < threads; ++worker)
    helpers.push_back(std::async(std::launch::async, work, worker));
  work(0);
  for (std::future<void>& helper : helpers) helper.get();
  // If the time is up, some regions were not visited.
  subject_.task.deadline.poll();
  return outcomes;
}

void Rounds::run(const Goals& goals, const std::function<bool(Outcome&)>& take) {
  const std::size_t threads = std::min(workers_.size(), regions_.size());
  std::vector<Outcome> outcomes = threads > 1 ? visit_in_parallel(threads, goals) : std::vector<Outcome>();
  std::vector<Region> rest;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    Outcome outcome =
        threads > 1 ? std::move(outcomes[index]) : visit(0, regions_[index], goals, may_split(index));
    const bool goes_on = take(outcome);
    std::ranges::move(outcome.rest, std::back_inserter(rest));
    if (!goes_on) {
      rest.insert(rest.end(), regions_.begin() + index + 1, regions_.end());
      break;
    }
    subject_.task.deadline.spend(outcome.work);
  }
  regions_ = std::move(rest);
}

Walk::Size Rounds::estimate(Work work, Guessed& guessed) {
  for (Work spent = 0; spent <= work; ++guessed.paths) {
    const auto [size, cost] = with_enough_slots(0, [&](Worker& own) {
      const Walk::Size found = own.walk.estimate(guessed.paths, 4 * turn_of_work);
      return std::pair(found, own.state.work);
    });
    guessed.sum.leaves += size.leaves;
    guessed.sum.work += size.work;
    spent += cost + 1;
    subject_.task.deadline.poll();
  }
  const auto count = static_cast<double>(guessed.paths);
  return {guessed.sum.leaves / count, guessed.sum.work / count};
}

std::pair<Gaps, bool> search_with(const Subject& subject, const Plan& plan, const Goals& goals,
                                  const std::function<bool(const Rounds::Outcome&, const Gaps&)>& take) {
  Gaps gaps;
  bool goes_on = true;
  for (Rounds rounds(subject, plan); goes_on && !rounds.is_finished();) {
    rounds.run(goals, [&](Rounds::Outcome& outcome) {
      if (outcome.findings.refusal) throw Refusal(*outcome.findings.refusal);
      gaps.add(outcome.gaps);
      return goes_on = take(outcome, gaps);
    });
  }
  return {std::move(gaps), goes_on};
}

}  // namespace fenceline::explore
