// expect cpp20 -D RUN=correct: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=never_stopped: hang=yes

#include <condition_variable>
#include <future>
#include <mutex>
#include <semaphore>

#include "scenario.hpp"

void tick(bool is_stopped) {
  std::mutex mutex;
  std::condition_variable changed;
  both(
      [&] {
        std::unique_lock lock(mutex);
        while (!changed.wait_for(lock, 10ms, [] { return data == 1; })) continue;
      },
      [&] {
        const std::scoped_lock lock(mutex);
        data = is_stopped ? 1 : 2;
        changed.notify_one();
      });
}

void lock_for_each_wait() {
  std::mutex mutex;
  std::condition_variable changed;
  both(
      [&] {
        for (bool is_done = false; !is_done;) {
          std::unique_lock lock(mutex);
          is_done = changed.wait_for(lock, 10ms, [] { return data == 1; });
        }
      },
      [&] {
        const std::scoped_lock lock(mutex);
        data = 1;
      });
}

void poll_a_flag() {
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> stops = false;
  both(
      [&] {
        while (!stops) {
          std::unique_lock lock(mutex);
          changed.wait_for(lock, 1s);
        }
      },
      [&] { stops = true; });
}

void poll_a_future() {
  std::promise<int> promised;
  std::future<int> future = promised.get_future();
  both([&] { promised.set_value(1); },
       [&] {
         while (future.wait_for(1ms) != std::future_status::ready) continue;
         assert(future.get() == 1);
       });
}

void poll_a_semaphore() {
  std::binary_semaphore ready(0);
  both([&] { ready.release(); },
       [&] {
         while (!ready.try_acquire_until(std::chrono::steady_clock::now() + 1ms)) continue;
       });
}

void keep_a_period() {
  std::atomic<bool> stops = false;
  both(
      [&] {
        for (auto next = std::chrono::steady_clock::now(); !stops; next += 20ms)
          std::this_thread::sleep_until(next);
      },
      [&] { stops = true; });
}

void correct() {
  one_of([] { tick(true); }, lock_for_each_wait, poll_a_flag, poll_a_future, poll_a_semaphore, keep_a_period);
}

void never_stopped() { tick(false); }
