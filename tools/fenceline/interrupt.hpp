#pragma once

#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace fenceline::command {

/// While it lives, Ctrl-C (or SIGTERM, as from a job scheduler) becomes a stop request, so that what is known
/// gets printed. A second one ends the process. Make it before any other thread.
class Interrupt {
 public:
  Interrupt();
  ~Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;

  [[nodiscard]] std::stop_source source() const { return source_; }
  /// The shell's exit status for the signal that came, or 0.
  [[nodiscard]] int status() const { return status_; }

 private:
  void listen();

  sigset_t signals_{};
  sigset_t previous_{};
  std::stop_source source_;
  std::atomic<int> status_ = 0;
  std::thread listener_;
};

}  // namespace fenceline::command
