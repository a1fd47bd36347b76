#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "support/deadline.hpp"

namespace fenceline {

/// A thread that interrupts a solver which cannot poll a deadline. The solver may miss an interrupt that
/// comes as a search starts, so it is repeated.
class Watcher {
 public:
  static constexpr std::chrono::milliseconds time_between_looks{10};

  /// Throws `std::bad_alloc` if the thread cannot start.
  explicit Watcher(std::function<void()> interrupt);

  /// Runs a job, and interrupts once the deadline has passed. The job itself must leave the deadline alone.
  void during(const std::function<void()>& job, const Deadline& deadline);
  /// Interrupts from now on, whatever the deadline.
  void give_up();

 private:
  void watch(const Deadline* deadline);
  void run(const std::stop_token& stop);

  std::function<void()> interrupt_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  const Deadline* watched_ = nullptr;
  bool has_given_up_ = false;
  bool sleeps_ = false;
  std::jthread thread_;
};

/// A thread that cannot be started lacks the memory for its stack.
template <typename Thread, typename Body>
Thread start_thread(Body body) try {
  return Thread(std::move(body));
} catch (const std::system_error&) {
  throw std::bad_alloc();
}

}  // namespace fenceline
