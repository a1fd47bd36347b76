#include "support/deadline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/memory.hpp"

namespace fenceline {

using namespace std::chrono_literals;

struct Deadline::Limits {
  std::stop_token cancel;
  std::optional<Clock::time_point> end;
  /// As the user gave it: several checks may share it.
  std::chrono::duration<double> timeout{};
  /// The default is worked out when it is first needed, which for most checks is never.
  std::optional<std::size_t> max_memory;
  Clock::time_point next_measurement;
  bool memory_is_exceeded = false;

  bool exceeds_memory(Clock::time_point now) {
    if (memory_is_exceeded || now < next_measurement) return memory_is_exceeded;
    next_measurement = now + 10ms;
    if (!max_memory) max_memory = default_memory_limit();
    return memory_is_exceeded = holds_more_memory_than(*max_memory);
  }
};

Deadline::Deadline(const Options& options) : limits_(std::make_shared<Limits>()) {
  const Clock::time_point now = Clock::now();
  limits_->cancel = options.cancel;
  limits_->max_memory = options.max_memory;
  limits_->next_measurement = options.max_memory ? now : now + 50ms;
  if (const auto left = options.time_left()) {
    constexpr std::chrono::duration<double> longest = std::chrono::hours(24 * 365);
    limits_->end = now + std::chrono::duration_cast<Clock::duration>(std::clamp(*left, -longest, longest));
    limits_->timeout = options.timeout.value();
  }
}

Deadline Deadline::with_budget(Work budget) const {
  Deadline result = *this;
  result.budget_ = std::make_shared<Budget>(Budget{budget, budget_});
  result.unpolled_ = 0;
  return result;
}

const std::optional<Deadline::Clock::time_point>& Deadline::end() const { return limits_->end; }

bool Deadline::time_is_up() const {
  return limits_->cancel.stop_requested() || (limits_->end && Clock::now() >= *limits_->end);
}

std::optional<Work> Deadline::work_left() const {
  if (!budget_) return std::nullopt;
  Work left = budget_->left;
  for (const Budget* budget = budget_.get(); budget != nullptr; budget = budget->outer.get())
    left = std::min(left, budget->left);
  return left - std::min(left, unpolled_);
}

std::optional<Interrupted> Deadline::interruption() const {
  using enum Interrupted::Cause;
  if (limits_->cancel.stop_requested()) return Interrupted{Cancelled, "the check was cancelled"};
  const Clock::time_point now = Clock::now();
  if (limits_->end && now >= *limits_->end) {
    return Interrupted{Timeout,
                       fmt::format("the check reached its timeout of {:g} s", limits_->timeout.count())};
  }
  if (limits_->exceeds_memory(now)) {
    return Interrupted{Memory,
                       fmt::format("the check ran out of memory, at its limit of {} MiB (see --max-memory)",
                                   *limits_->max_memory >> 20)};
  }
  if (work_left() == Work{0}) return Interrupted{Budget, "the search used up its budget of work"};
  return std::nullopt;
}

void Deadline::poll() const {
  for (Budget* budget = budget_.get(); budget != nullptr; budget = budget->outer.get())
    budget->left -= std::min(budget->left, unpolled_);
  unpolled_ = 0;
  if (auto interrupted = interruption()) throw *std::move(interrupted);
}

Options with_clock_started(Options options) {
  if (!options.started) options.started = Deadline::Clock::now();
  return options;
}

}  // namespace fenceline
