// For a structure, Clang calls the library, and does not tell it that a compare-exchange is weak.
//
// expect cpp20 -D RUN=retry: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=try_once: assert_fails=yes

#include "scenario.hpp"

template <typename Half>
struct Tagged {
  Half value;
  Half tag;
};

template <typename Half>
void add_twice() {
  std::atomic<Tagged<Half>> shared{{0, 0}};
  const auto add = [&] {
    Tagged<Half> seen = shared.load(std::memory_order_relaxed);
    while (!shared.compare_exchange_weak(seen, {seen.value + 2, seen.tag + 1})) continue;
  };
  both(add, add);
  Tagged<Half> expected{4, 2};
  assert(shared.compare_exchange_strong(expected, {0, 0}));
}

void retry() { one_of(add_twice<int>, add_twice<long>); }

void try_once() {
  std::atomic<Tagged<long>> shared{{0, 0}};
  Tagged<long> expected{0, 0};
  assert(shared.compare_exchange_weak(expected, {1, 1}));
}
