// A file has several scenarios, since C++ is slow to compile. `-D RUN=NAME` picks one.

#include <genmc.h>

#include <atomic>
#include <cassert>
#include <chrono>
#include <thread>

using namespace std::chrono_literals;

inline int data;

template <typename First, typename Second>
void both(First first, Second second) {
  std::thread thread(first);
  second();
  thread.join();
}

/// The second starts when the first has ended, and yet no memory is ordered.
template <typename First, typename Second>
void in_turn(First first, Second second) {
  std::atomic<bool> is_done = false;
  both(
      [&] {
        first();
        is_done.store(true, std::memory_order_relaxed);
      },
      [&] {
        while (!is_done.load(std::memory_order_relaxed)) continue;
        second();
      });
}

/// Each is tried, in executions of its own.
template <typename... Scenarios>
void one_of(Scenarios... scenarios) {
  (void)((__VERIFIER_nondet_bool() && (scenarios(), true)) || ...);
}

void RUN();
int main() { RUN(); }
