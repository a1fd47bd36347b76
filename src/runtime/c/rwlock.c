// Read-write locks. A writer is ordered with all who held the lock before and after it, but one reader is not
// ordered with another ([thread.sharedmutex.requirements.general]).
//
// Readers release the state word for the next writer, so they must not acquire it. They acquire a second word
// instead, which only writers release. Both words count the writers so far, which tells a reader that it has
// read the right one.

#include <errno.h>
#include <pthread.h>

#include "services.h"

// Both words are companions, since a reader may free the lock, and is ordered after only one of the last
// writer's stores. A later lock at the same address goes on counting.
static unsigned long* state_of(pthread_rwlock_t* lock) { return fenceline_companion(lock); }
static unsigned long* writers_of(pthread_rwlock_t* lock) { return fenceline_companion((char*)lock + 1); }

// The fields of the state word.
static const unsigned long has_writer = 1;
static const unsigned long one_reader = 2;
static const unsigned long one_past_writer = 1UL << 32;

static void check_rwlock(const pthread_rwlock_t* lock) {
  if (lock->__align != 0) fenceline_fail("uses a read-write lock that has been destroyed", NULL);
}

static int take_rwlock(pthread_rwlock_t* lock, enum fenceline_hold hold, int waits) {
  check_rwlock(lock);
  const unsigned long obstacles = hold == fenceline_held_alone ? one_past_writer - 1 : has_writer;
  unsigned long state;
  while ((state = __atomic_load_n(state_of(lock), __ATOMIC_RELAXED)) & obstacles) {
    if (!waits) return EBUSY;
  }
  // A second attempt would only repeat the execution in which the load came later.
  if (hold == fenceline_held_alone) {
    if (!__atomic_compare_exchange_n(state_of(lock), &state, state + has_writer, 0, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
      fenceline_discard();
  } else {
    if (!__atomic_compare_exchange_n(state_of(lock), &state, state + one_reader, 0, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
      fenceline_discard();
    const unsigned long writers = state / one_past_writer;
    while (writers != 0 && __atomic_load_n(writers_of(lock), __ATOMIC_ACQUIRE) != writers) continue;
  }
  fenceline_add_hold(lock, hold);
  return 0;
}

/// POSIX lets a thread hold several read locks. C++ does not, and nor does glibc's lock that prefers writers.
static void check_not_held(pthread_rwlock_t* lock, int may_read_again) {
  const enum fenceline_hold hold = fenceline_hold_on(lock);
  if (hold == fenceline_held_alone || (hold == fenceline_held_shared && !may_read_again))
    fenceline_fail("locks a read-write lock that it already holds", NULL);
  if (hold == fenceline_held_shared && lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP)
    fenceline_fail("takes a second read lock on a lock that prefers writers, which can deadlock", NULL);
}

static int take_rwlock_until(pthread_rwlock_t* lock, enum fenceline_hold hold,
                             const struct timespec* deadline) {
  check_not_held(lock, hold == fenceline_held_shared);
  if (take_rwlock(lock, hold, 0) == 0) return 0;
  if (!fenceline_is_valid_time(deadline)) return EINVAL;
  fenceline_reach_time(fenceline_nanoseconds(deadline));
  return ETIMEDOUT;
}

int pthread_rwlock_rdlock(pthread_rwlock_t* lock) {
  check_not_held(lock, 1);
  return take_rwlock(lock, fenceline_held_shared, 1);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) {
  check_not_held(lock, 0);
  return take_rwlock(lock, fenceline_held_alone, 1);
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t* lock) { return take_rwlock(lock, fenceline_held_shared, 0); }
int pthread_rwlock_trywrlock(pthread_rwlock_t* lock) { return take_rwlock(lock, fenceline_held_alone, 0); }

int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const struct timespec* deadline) {
  return take_rwlock_until(lock, fenceline_held_shared, deadline);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const struct timespec* deadline) {
  return take_rwlock_until(lock, fenceline_held_alone, deadline);
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock, const struct timespec* deadline) {
  return take_rwlock_until(lock, fenceline_held_shared, deadline);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock, const struct timespec* deadline) {
  return take_rwlock_until(lock, fenceline_held_alone, deadline);
}

// For `std::shared_mutex`, whose attempts may fail for no reason.

int fenceline_lock_shared(pthread_rwlock_t* lock) {
  check_not_held(lock, 0);
  return take_rwlock(lock, fenceline_held_shared, 1);
}

int fenceline_try_lock_shared(pthread_rwlock_t* lock) {
  check_not_held(lock, 0);
  return fenceline_by_chance() ? EBUSY : take_rwlock(lock, fenceline_held_shared, 0);
}

int fenceline_try_lock_alone(pthread_rwlock_t* lock) {
  check_not_held(lock, 0);
  return fenceline_by_chance() ? EBUSY : take_rwlock(lock, fenceline_held_alone, 0);
}

int pthread_rwlock_unlock(pthread_rwlock_t* lock) {
  check_rwlock(lock);
  const enum fenceline_hold hold = fenceline_drop_hold(lock);
  if (hold == fenceline_not_held) fenceline_fail("unlocks a read-write lock that it does not hold", NULL);
  if (hold == fenceline_held_shared) {
    __atomic_fetch_sub(state_of(lock), one_reader, __ATOMIC_RELEASE);
    return 0;
  }
  const unsigned long writers = __atomic_load_n(writers_of(lock), __ATOMIC_RELAXED) + 1;
  __atomic_store_n(writers_of(lock), writers, __ATOMIC_RELEASE);
  __atomic_store_n(state_of(lock), writers * one_past_writer, __ATOMIC_RELEASE);
  return 0;
}

int pthread_rwlock_init(pthread_rwlock_t* lock, const pthread_rwlockattr_t* attributes) {
  lock->__align = 0;
  lock->__data.__flags = attributes ? attributes->__align : PTHREAD_RWLOCK_DEFAULT_NP;
  return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t* lock) {
  check_rwlock(lock);
  if (__atomic_load_n(state_of(lock), __ATOMIC_RELAXED) % one_past_writer != 0)
    fenceline_fail("destroys a read-write lock that is locked", NULL);
  lock->__align = 1;
  return 0;
}

int pthread_rwlockattr_setkind_np(pthread_rwlockattr_t* attributes, int kind) {
  attributes->__align = kind;
  return 0;
}

int pthread_rwlockattr_init(pthread_rwlockattr_t* attributes) {
  return pthread_rwlockattr_setkind_np(attributes, PTHREAD_RWLOCK_DEFAULT_NP);
}

int pthread_rwlockattr_setpshared(pthread_rwlockattr_t* attributes, int is_shared) { return 0; }
int pthread_rwlockattr_destroy(pthread_rwlockattr_t* attributes) { return 0; }
