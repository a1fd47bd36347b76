#pragma once

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace fenceline::command {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// How long the command waits past a test's timeout, for each kind of work. It ends within a second.
namespace grace {
/// For Graphviz to draw what was found.
inline constexpr Seconds drawing{0.45};
/// For the test's thread, which may be stuck where nothing looks at the clock, as in reading a pipe.
inline constexpr Seconds test{0.65};
/// For the process to end, after its last test.
inline constexpr Seconds process{0.2};
}  // namespace grace

/// Sees to it that the command ends. Ctrl-C (or SIGTERM, as from a job scheduler) becomes a stop request, so
/// that what is known gets printed. If the command is still there shortly afterwards, or on a second signal,
/// or once the timeouts of all its tests have passed, the watchdog ends the process. Make it before any other
/// thread.
class Watchdog {
 public:
  explicit Watchdog(std::optional<Seconds> timeout);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  [[nodiscard]] Clock::time_point launch() const { return launch_; }
  [[nodiscard]] std::stop_source source() const { return source_; }
  /// The shell's exit status for the signal that came, or 0.
  [[nodiscard]] int status() const { return status_; }

  /// While one exists, the command is printing and may have to wait for its reader. No timeout counts that.
  class Pause {
   public:
    explicit Pause(Watchdog& watchdog);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    Watchdog& watchdog_;
    Clock::time_point began_ = Clock::now();
  };

  /// Each test has a timeout of its own, so the process may run for `count` of them. The default is one.
  void expect_tests(std::size_t count) { tests_ = std::max<std::size_t>(count, 1); }
  void remove_at_exit(std::string temporary_file);
  /// Removes the temporary files and ends the process, whatever other threads are doing.
  [[noreturn]] void exit(int code);

 private:
  void listen();
  /// How long the process may still run.
  [[nodiscard]] Seconds time_left() const;

  const Clock::time_point launch_ = Clock::now();
  const std::optional<Seconds> timeout_;
  std::atomic<std::size_t> tests_ = 1;
  /// The pauses that are under way, and the length of those that are over.
  std::atomic<int> pauses_ = 0;
  std::atomic<Clock::rep> paused_ticks_ = 0;

  sigset_t signals_{};
  std::stop_source source_;
  std::atomic<int> status_ = 0;
  Clock::time_point signalled_;

  std::mutex mutex_;
  std::vector<std::string> temporary_files_;
  std::thread listener_;
};

}  // namespace fenceline::command
