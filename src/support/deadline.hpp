#pragma once

#include <fenceline/options.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <stop_token>
#include <string>

namespace fenceline {

/// Unwinds a check that cannot go on. Caught where verdicts become "unknown".
struct Interrupted {
  enum class Cause : std::uint8_t { Cancelled, Timeout, Memory, Budget, SolverGaveUp };

  Cause cause = Cause::Timeout;
  /// For a note, such as "the check reached its timeout of 3 s".
  std::string reason;

  static Interrupted out_of_memory() { return {Cause::Memory, "the check ran out of memory"}; }
};

/// Runs `task`, and returns what ended it early, if anything did. A failed allocation counts.
template <typename Task>
std::optional<Interrupted> interruption_of(const Task& task) {
  try {
    task();
    return std::nullopt;
  } catch (const Interrupted& interrupted) {
    return interrupted;
  } catch (const std::bad_alloc&) {
    return Interrupted::out_of_memory();
  }
}

/// The same options, with a timeout that counts from now unless it has already started.
Options with_clock_started(Options options);

/// An amount of work, counted in steps of the algorithms and so the same on every machine. The steps are
/// weighted so that a unit takes about a nanosecond.
using Work = std::uint64_t;

/// When a check must stop: on request, at its timeout, at its limit on memory, or when a budget of work is
/// spent. Every phase that can take long polls it. Copies share their budget, and one thread at a time may
/// use them.
class Deadline {
 public:
  using Clock = std::chrono::steady_clock;

  /// Only the machine's memory limits it.
  Deadline() : Deadline(Options()) {}
  explicit Deadline(const Options& options);

  /// The same limits, and a new budget. What it spends also counts against this one's.
  [[nodiscard]] Deadline with_budget(Work budget) const;

  [[nodiscard]] const std::optional<Clock::time_point>& end() const;
  /// Whether it was cancelled, or its time is up. Any thread may ask.
  [[nodiscard]] bool time_is_up() const;
  /// Why the check must stop, if it must. Once it must, it always must.
  [[nodiscard]] std::optional<Interrupted> interruption() const;
  [[nodiscard]] bool passed() const { return interruption().has_value(); }
  /// Throws the interruption, if there is one.
  void poll() const;

  /// Counts work, and polls when enough has been done. Cheap enough for an inner loop.
  void spend(Work work) const {
    unpolled_ += work;
    if (unpolled_ >= work_between_polls) poll();
  }
  /// What is left of the budget, if there is one.
  [[nodiscard]] std::optional<Work> work_left() const;
  /// The same for all copies that share a budget, and null without one.
  [[nodiscard]] std::shared_ptr<const void> budget_identity() const { return budget_; }

 private:
  struct Limits;
  struct Budget {
    Work left = 0;
    std::shared_ptr<Budget> outer;
  };
  static constexpr Work work_between_polls = 100'000;

  std::shared_ptr<Limits> limits_;
  std::shared_ptr<Budget> budget_;
  mutable Work unpolled_ = 0;
};

}  // namespace fenceline
