#pragma once

#include <fenceline/options.hpp>

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace fenceline::command {

/// A line on standard error that shows how a long run is going. It appears only on a terminal, and only once
/// the run has lasted long enough for someone to wonder.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t tests);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void test_done() { ++done_; }
  /// For `Options::progress`. Empty if the bar is not shown.
  std::function<void(const Progress&)> listener();
  /// Takes the bar off the screen for as long as the lock is held, so that a report can be printed.
  [[nodiscard]] std::unique_lock<std::mutex> hide();

 private:
  void run(const std::stop_token& stop);
  [[nodiscard]] std::string line(long seconds) const;

  std::size_t tests_;
  std::atomic<std::size_t> done_ = 0;
  std::mutex mutex_;
  std::string activity_;
  bool visible_ = false;
  std::jthread painter_;
};

}  // namespace fenceline::command
