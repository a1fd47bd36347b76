// Stand-ins for parts of Rust's standard library: see `ir/rust_library.hpp`.

#include "services.h"

/// The original spins, marks the lock as contended, and sleeps on a futex. No caller can tell that from
/// trying its compare-exchange later.
void fenceline_rust_lock_contended(int* word) {
  fenceline_wait_at_last_read();
  fenceline_acquire(word);
}

/// For a caller that has just read the value that it would sleep on, and that will look again.
long fenceline_rust_futex_wait(long number) {
  fenceline_wait_at_last_read();
  return 0;
}

/// The original waits for a token, but its contract lets it return without one.
void fenceline_rust_park(void (*original)(void)) {
  if (!fenceline_by_chance()) original();
}

void fenceline_rust_nothing(void* unused) {}
