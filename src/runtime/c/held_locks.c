// The locks that this thread holds. An owner field in the lock would be read by threads that do not hold it,
// and so would have to be atomic, and cost events.
//
// A recursive lock is listed once for each level. Dropping a hold leaves the list exactly as it was before
// the hold was added, so a loop that polls under a lock comes back to the same state.

#include "services.h"

enum { most_holds = 256 };

/// The address of each lock, times 4, plus the kind of hold.
static _Thread_local unsigned long holds[most_holds];
static _Thread_local int hold_count;

static int latest_hold(const volatile void* lock) {
  int at = hold_count - 1;
  while (at >= 0 && holds[at] / 4 != (unsigned long)lock) at--;
  return at;
}

enum fenceline_hold fenceline_hold_on(const volatile void* lock) {
  const int at = latest_hold(lock);
  return at < 0 ? fenceline_not_held : holds[at] % 4;
}

void fenceline_add_hold(const volatile void* lock, enum fenceline_hold hold) {
  if (hold_count == most_holds) fenceline_refuse("a thread holds more than 256 locks at once", NULL);
  holds[hold_count++] = (unsigned long)lock * 4 + hold;
}

enum fenceline_hold fenceline_drop_hold(const volatile void* lock) {
  int at = latest_hold(lock);
  if (at < 0) return fenceline_not_held;
  const enum fenceline_hold hold = holds[at] % 4;
  for (hold_count--; at < hold_count; at++) holds[at] = holds[at + 1];
  holds[at] = 0;
  return hold;
}
