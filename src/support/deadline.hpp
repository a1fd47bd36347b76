#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

namespace fenceline {

/// Unwinds a check whose time is up, or that was cancelled. Caught where verdicts become "unknown".
struct Interrupted {};

/// When a check must stop. Every phase that can take long polls it.
class Deadline {
 public:
  using Clock = std::chrono::steady_clock;

  Deadline() = default;
  Deadline(std::optional<std::chrono::duration<double>> timeout, std::stop_token cancel)
      : cancel_(std::move(cancel)) {
    constexpr std::chrono::duration<double> longest = std::chrono::hours(24 * 365);
    if (timeout)
      end_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(std::min(*timeout, longest));
  }

  [[nodiscard]] const std::optional<Clock::time_point>& end() const { return end_; }
  [[nodiscard]] const std::stop_token& cancel() const { return cancel_; }
  [[nodiscard]] bool passed() const { return cancel_.stop_requested() || (end_ && Clock::now() >= *end_); }
  void poll() const {
    if (passed()) throw Interrupted{};
  }

 private:
  std::optional<Clock::time_point> end_;
  std::stop_token cancel_;
};

}  // namespace fenceline
