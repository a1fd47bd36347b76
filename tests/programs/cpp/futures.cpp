// expect cpp20 -D RUN=correct: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=never_set: hang=yes

#include <future>
#include <memory>
#include <stdexcept>

#include "scenario.hpp"

void promise() {
  std::promise<int> promised;
  std::future<int> future = promised.get_future();
  assert(future.wait_for(1s) == std::future_status::timeout);
  both(
      [&] {
        data = 1;
        promised.set_value(2);
      },
      [&] { assert(future.get() == 2 && data == 1); });
}

void broken_promise() {
  std::future<void> future = std::promise<void>().get_future();
  try {
    future.get();
    assert(false);
  } catch (const std::future_error& error) {
    assert(error.code() == std::future_errc::broken_promise);
  }
}

void shared_exception() {
  const std::shared_future<void> future =
      std::async(std::launch::async, [] { throw std::runtime_error("lost"); });
  const auto catch_it = [future] {
    try {
      future.get();
      assert(false);
    } catch (const std::exception& error) {
      assert(error.what()[0] == 'l');
    }
  };
  catch_it();
  catch_it();
}

struct Counted {
  ~Counted() { data++; }
};

void set_at_exit() {
  std::promise<void> promised;
  const std::future<void> future = promised.get_future();
  both(
      [&] {
        thread_local Counted local;
        promised.set_value_at_thread_exit();
      },
      [&] {
        future.wait();
        assert(data == 1);
      });
}

void shared_pointers() {
  auto shared = std::make_shared<Counted>();
  const std::weak_ptr<Counted> weak = shared;
  both([&] { std::atomic_store(&shared, {}); }, [&] { std::atomic_load(&shared); });
  assert(data == 1 && weak.expired());
}

void correct() { one_of(promise, broken_promise, shared_exception, set_at_exit, shared_pointers); }

void never_set() {
  std::promise<void> promised;
  promised.get_future().wait();
}
