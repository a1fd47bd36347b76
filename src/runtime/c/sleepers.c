// The threads that sleep on an address: a mask in its companion word. A sleeper sets its bit, and spins until
// another thread clears it. The companion outlives the object, so a waker may come after its end.
//
// A wake-up for no reason needs nothing from here. Such a thread takes no notification away from another, so
// it might as well not have enlisted.

#include "services.h"

static unsigned long own_bit(void) { return 1UL << fenceline_thread(); }

/// Any `most` of the sleepers, or all of them if there are no more.
static unsigned long pick_sleepers(unsigned long sleepers, int most) {
  unsigned long picked = 0;
  for (int left = __builtin_popcountl(sleepers); left > 0 && most > 0; left--) {
    const unsigned long lowest = sleepers & -sleepers;
    sleepers -= lowest;
    if (left <= most || !fenceline_choose()) {
      picked += lowest;
      most--;
    }
  }
  return picked;
}

void fenceline_enlist(const volatile void* address) {
  __atomic_fetch_add(fenceline_companion(address), own_bit(), __ATOMIC_ACQUIRE);
}

void fenceline_sleep(const volatile void* address) {
  unsigned long* sleepers = fenceline_companion(address);
  const unsigned long bit = own_bit();
  while (__atomic_load_n(sleepers, __ATOMIC_ACQUIRE) & bit) continue;
}

int fenceline_withdraw(const volatile void* address) {
  const unsigned long bit = own_bit();
  return !(__atomic_fetch_and(fenceline_companion(address), ~bit, __ATOMIC_RELAXED) & bit);
}

int fenceline_notify(const volatile void* address, int most) {
  unsigned long* sleepers = fenceline_companion(address);
  if (most >= fenceline_most_threads)
    return __builtin_popcountl(__atomic_exchange_n(sleepers, 0, __ATOMIC_RELEASE));
  // Even with nobody to wake there must be a write, for a later sleeper to acquire.
  unsigned long seen = 0;
  if (__atomic_compare_exchange_n(sleepers, &seen, 0, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) return 0;
  const unsigned long picked = pick_sleepers(seen, most);
  // A second attempt would only repeat the execution in which the first look came later.
  if (!__atomic_compare_exchange_n(sleepers, &seen, seen - picked, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
    fenceline_discard();
  return __builtin_popcountl(picked);
}

void fenceline_enlist_relaxed(const volatile void* address) {
  __atomic_fetch_add(fenceline_companion(address), own_bit(), __ATOMIC_RELAXED);
}

void fenceline_sleep_relaxed(const volatile void* address) {
  unsigned long* sleepers = fenceline_companion(address);
  const unsigned long bit = own_bit();
  while (__atomic_load_n(sleepers, __ATOMIC_RELAXED) & bit) continue;
}

void fenceline_notify_relaxed(const volatile void* address, int most) {
  unsigned long* sleepers = fenceline_companion(address);
  unsigned long seen = __atomic_load_n(sleepers, __ATOMIC_RELAXED);
  if (seen == 0) return;
  const unsigned long rest = seen - pick_sleepers(seen, most);
  if (!__atomic_compare_exchange_n(sleepers, &seen, rest, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    fenceline_discard();
}
