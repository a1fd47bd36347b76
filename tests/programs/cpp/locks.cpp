// expect cpp20 -D RUN=correct: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=try_lock_may_fail: assert_fails=yes
// expect cpp20 -D RUN=readers_are_not_ordered: race=yes
// expect cpp20 -D RUN=wakes_before_its_time: assert_fails=yes

#include <condition_variable>
#include <mutex>
#include <shared_mutex>

#include "scenario.hpp"

void scoped_locks() {
  std::mutex first;
  std::recursive_mutex second;
  both(
      [&] {
        std::scoped_lock lock(first, second);
        data++;
      },
      [&] {
        std::scoped_lock lock(second, first);
        data++;
      });
  assert(data == 2);
}

void timed_lock() {
  std::timed_mutex mutex;
  const std::lock_guard lock(mutex);
  std::thread([&] {
    const auto start = std::chrono::steady_clock::now();
    assert(!mutex.try_lock_for(1min));
    assert(std::chrono::steady_clock::now() - start >= 1min);
  }).join();
}

void shared_lock() {
  std::shared_mutex mutex;
  both(
      [&] {
        std::unique_lock lock(mutex);
        data += 2;
      },
      [&] {
        std::shared_lock lock(mutex);
        assert(data % 2 == 0);
      });
}

void timed_wait() {
  std::mutex mutex;
  std::condition_variable changed;
  both(
      [&] {
        const std::lock_guard lock(mutex);
        data = 1;
        changed.notify_one();
      },
      [&] {
        std::unique_lock lock(mutex);
        const bool is_ready = changed.wait_for(lock, 1s, [] { return data == 1; });
        assert(is_ready == (data == 1));
      });
}

void stop_a_wait() {
  std::mutex mutex;
  std::condition_variable_any never;
  std::jthread thread([&](std::stop_token token) {
    std::unique_lock lock(mutex);
    assert(!never.wait(lock, token, [] { return false; }));
  });
}

void notify_at_exit() {
  std::mutex mutex;
  std::condition_variable ended;
  std::thread([&] {
    std::unique_lock lock(mutex);
    data = 1;
    std::notify_all_at_thread_exit(ended, std::move(lock));
  }).detach();
  std::unique_lock lock(mutex);
  ended.wait(lock, [] { return data == 1; });
}

void once_after_a_throw() {
  std::once_flag flag;
  const auto attempt = [&] {
    try {
      std::call_once(flag, [] {
        if (data++ == 0) throw 1;
      });
    } catch (int) {
    }
  };
  both(attempt, attempt);
  attempt();
  assert(data == 2);
}

void local_static() {
  const auto use = [] {
    static const int value = ++data;
    assert(value == 1);
  };
  both(use, use);
}

void correct() {
  one_of(scoped_locks, timed_lock, shared_lock, timed_wait, stop_a_wait, notify_at_exit, once_after_a_throw,
         local_static);
}

void try_lock_may_fail() {
  std::mutex mutex;
  assert(mutex.try_lock());
}

void readers_are_not_ordered() {
  std::shared_mutex mutex;
  const auto add = [&] {
    const std::shared_lock lock(mutex);
    data++;
  };
  in_turn(add, add);
}

void wakes_before_its_time() {
  std::mutex mutex;
  std::condition_variable never;
  std::unique_lock lock(mutex);
  assert(never.wait_for(lock, 1ns) == std::cv_status::timeout);
}
