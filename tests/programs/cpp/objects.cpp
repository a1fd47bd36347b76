// Objects that go from one thread to another: those with virtual functions, and the frames of coroutines.
//
// expect cpp20 -D RUN=correct: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=join_in_the_base: race=yes
// expect cpp20 -D RUN=resume_without_order: race=yes

#include <coroutine>

#include "scenario.hpp"

struct Base {
  virtual ~Base() {
    if (thread.joinable()) thread.join();
  }
  virtual void run() {}
  void start() {
    thread = std::thread([this] { run(); });
  }
  std::thread thread;
};

struct Joins : Base {
  ~Joins() override { thread.join(); }
  void run() override { data++; }
};

struct Shares : virtual Base {
  ~Shares() override { thread.join(); }
};

struct Forgets : Base {};

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

std::atomic<void*> suspended;

struct Handover : std::suspend_always {
  std::memory_order order;
  void await_suspend(std::coroutine_handle<> handle) const { suspended.store(handle.address(), order); }
};

Task add_elsewhere(int amount, std::memory_order order) {
  const int sum = data + amount;
  co_await Handover{{}, order};
  data = sum;
}

void resume_elsewhere(std::memory_order order) {
  both(
      [] {
        while (suspended.load() == nullptr) continue;
        std::coroutine_handle<>::from_address(suspended.load()).resume();
      },
      [=] { add_elsewhere(2, order); });
}

void correct() {
  Joins().start();
  Shares().start();
  resume_elsewhere(std::memory_order_release);
  assert(data == 3);
}

void join_in_the_base() { Forgets().start(); }

void resume_without_order() { resume_elsewhere(std::memory_order_relaxed); }
