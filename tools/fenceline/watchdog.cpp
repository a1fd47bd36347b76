#include "watchdog.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <tuple>

#include "status.hpp"

namespace fenceline::command {
namespace {

constexpr int signal_status_base = 128;
/// The signal that tells the listening thread to end.
constexpr int stop_listening = SIGURG;
constexpr Seconds longest_sleep{3600};

/// Standard error may be a full pipe that nobody reads, and a write to that would keep the process alive.
void say_without_blocking(std::string_view text) {
  pollfd error{STDERR_FILENO, POLLOUT};
  if (poll(&error, 1, 0) == 1) std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

}  // namespace

// A thread waits for the signals, since a handler may not request a stop. Blocking them everywhere else also
// keeps them from the handler that Z3 installs while it solves.
Watchdog::Watchdog(std::optional<Seconds> timeout) : timeout_(timeout) {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, stop_listening}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  listener_ = std::thread([this] { listen(); });
}

Watchdog::~Watchdog() {
  pthread_kill(listener_.native_handle(), stop_listening);
  listener_.join();
}

Watchdog::Pause::Pause(Watchdog& watchdog) : watchdog_(watchdog) { ++watchdog_.pauses_; }

Watchdog::Pause::~Pause() {
  watchdog_.paused_ticks_ += (Clock::now() - began_).count();
  --watchdog_.pauses_;
}

void Watchdog::remove_at_exit(std::string temporary_file) {
  const std::scoped_lock lock(mutex_);
  temporary_files_.push_back(std::move(temporary_file));
}

void Watchdog::exit(int code) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& file : temporary_files_) unlink(file.c_str());
  std::quick_exit(code);
}

Seconds Watchdog::time_left() const {
  const Clock::time_point now = Clock::now();
  if (status_ != 0) return grace::test - (now - signalled_);
  if (!timeout_) return longest_sleep;
  if (pauses_ > 0) return grace::process;
  const Seconds spent = now - launch_ - Clock::duration(paused_ticks_);
  return (*timeout_ + grace::test) * static_cast<double>(tests_) + grace::process - spent;
}

void Watchdog::listen() {
  using namespace std::chrono_literals;
  // timeout(1) sends its signal twice at once: to the process, and to its group.
  constexpr auto echo = 100ms;
  for (Seconds left = time_left(); left > 0s; left = time_left()) {
    const auto sleep = std::chrono::ceil<std::chrono::nanoseconds>(std::min(left, longest_sleep));
    const timespec pause{sleep / 1s, (sleep % 1s).count()};
    const int signal = sigtimedwait(&signals_, nullptr, &pause);
    if (signal == stop_listening) return;
    if (signal < 0) continue;
    if (status_ == 0) {
      signalled_ = Clock::now();
      status_ = signal_status_base + signal;
      source_.request_stop();
    } else if (Clock::now() - signalled_ > echo) {
      break;
    }
  }
  say_without_blocking(status_ != 0 ? "fenceline: interrupted\n"
                                    : "fenceline: the timeout passed before the report was whole\n");
  exit(status_ != 0 ? status_.load() : exit_code(Status::Unknown));
}

}  // namespace fenceline::command
