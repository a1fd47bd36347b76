// A spin lock whose unlock does not release.

#include <atomic>
#include <cassert>
#include <thread>

std::atomic<bool> is_locked;
int counter;

void increment() {
  while (is_locked.exchange(true, std::memory_order_acquire)) continue;
  ++counter;
  is_locked.store(false, std::memory_order_relaxed);
}

int main() {
  std::thread other(increment);
  increment();
  other.join();
  assert(counter == 2);
}
