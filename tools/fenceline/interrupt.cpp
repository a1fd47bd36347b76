#include "interrupt.hpp"

#include <pthread.h>

#include <chrono>
#include <cstdlib>

namespace fenceline::command {
namespace {

constexpr int signal_status_base = 128;
/// Tells the listener to end.
constexpr int dismissal = SIGURG;

}  // namespace

// A thread waits for the signals, since a handler may not request a stop. Blocking them everywhere else also
// keeps them from the handler that Z3 installs while it solves.
Interrupt::Interrupt() {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, dismissal}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, &previous_);
  listener_ = std::thread([this] { listen(); });
}

Interrupt::~Interrupt() {
  pthread_kill(listener_.native_handle(), dismissal);
  listener_.join();
  if (status_ == 0) pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

void Interrupt::listen() {
  // timeout(1) sends its signal twice at once: to the process, and to its group.
  constexpr std::chrono::milliseconds echo(100);
  std::chrono::steady_clock::time_point first;
  for (int signal = 0; sigwait(&signals_, &signal) == 0 && signal != dismissal;) {
    if (status_ == 0) {
      first = std::chrono::steady_clock::now();
      status_ = signal_status_base + signal;
      source_.request_stop();
    } else if (std::chrono::steady_clock::now() - first > echo) {
      std::_Exit(status_);
    }
  }
}

}  // namespace fenceline::command
