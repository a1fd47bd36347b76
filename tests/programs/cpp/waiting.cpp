// expect cpp20 -D RUN=correct: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=notify_too_few: hang=yes
// expect cpp20 -D RUN=a_notification_orders_nothing: race=yes
// expect cpp20 -D RUN=an_unfinished_latch_orders_nothing: race=yes
// expect cpp20 -D RUN=arrivals_are_not_ordered: race=yes
// expect cpp20 -D RUN=release_too_often: assert_fails=yes

#include <barrier>
#include <latch>
#include <semaphore>

#include "scenario.hpp"

template <typename Value>
void two_wait(bool notifies_all) {
  std::atomic<Value> value{};
  const auto wait = [&] {
    value.wait(Value{}, std::memory_order_acquire);
    assert(data == 1);
  };
  const std::jthread first(wait);
  const std::jthread second(wait);
  data = 1;
  value.store(1, std::memory_order_release);
  notifies_all ? value.notify_all() : value.notify_one();
}

void semaphore() {
  std::binary_semaphore lock(1);
  const auto add = [&] {
    lock.acquire();
    data++;
    lock.release();
  };
  both(add, add);
  lock.acquire();
  assert(data == 2 && !lock.try_acquire() && !lock.try_acquire_for(1s));
}

void latch() {
  std::latch done(2);
  both(
      [&] {
        data = 1;
        done.count_down();
      },
      [&] {
        done.arrive_and_wait();
        assert(data == 1);
      });
}

void barrier() {
  int parts[2] = {};
  std::barrier phase(2, [&]() noexcept { data += parts[0] + parts[1]; });
  both(
      [&] {
        parts[0] = 1;
        phase.arrive_and_drop();
      },
      [&] {
        parts[1] = 2;
        phase.arrive_and_wait();
        assert(data == 3);
        phase.arrive_and_wait();
        assert(data == 6);
      });
}

void correct() {
  one_of([] { two_wait<char>(true); }, [] { two_wait<double>(true); }, semaphore, latch, barrier);
}

void notify_too_few() { two_wait<int>(false); }

void a_notification_orders_nothing() {
  std::atomic<int> value = 0;
  in_turn(
      [&] {
        data++;
        value.notify_all();
      },
      [&] {
        value.notify_all();
        value.wait(1, std::memory_order_relaxed);
        data++;
      });
}

void an_unfinished_latch_orders_nothing() {
  std::latch done(2);
  in_turn(
      [&] {
        data++;
        done.count_down();
      },
      [&] {
        if (!done.try_wait()) data++;
      });
}

void arrivals_are_not_ordered() {
  std::barrier phase(2);
  in_turn(
      [&] {
        data++;
        (void)phase.arrive();
      },
      [&] {
        (void)phase.arrive();
        data++;
      });
}

void release_too_often() { std::binary_semaphore(1).release(); }
