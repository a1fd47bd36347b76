// Mutexes and spin locks. An unlock synchronizes with the next lock, and that is all: a failed attempt orders
// nothing ([thread.mutex.requirements.mutex]).
//
// A timed lock is one attempt. To wait and then succeed is the same as to make the attempt later.

#include <errno.h>
#include <pthread.h>

#include "services.h"

enum { destroyed_mutex = -1 };

static int try_acquire(int* word) {
  int expected = 0;
  return __atomic_compare_exchange_n(word, &expected, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

void fenceline_acquire(int* word) {
  for (;;) {
    int expected = 0;
    if (__atomic_compare_exchange_n(word, &expected, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) return;
  }
}

void fenceline_release(int* word) { __atomic_store_n(word, 0, __ATOMIC_RELEASE); }

static int kind_of_mutex(const pthread_mutex_t* mutex) {
  const int kind = mutex->__data.__kind;
  if (kind == destroyed_mutex) fenceline_fail("uses a mutex that has been destroyed", NULL);
  return kind;
}

int pthread_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) {
  if (fenceline_hold_on(mutex)) fenceline_fail("initializes a mutex that it holds", NULL);
  mutex->__data.__lock = 0;
  mutex->__data.__kind = attributes ? attributes->__align : PTHREAD_MUTEX_DEFAULT;
  return 0;
}

int pthread_mutex_destroy(pthread_mutex_t* mutex) {
  kind_of_mutex(mutex);
  if (mutex->__data.__lock != 0) fenceline_fail("destroys a mutex that is locked", NULL);
  mutex->__data.__kind = destroyed_mutex;
  return 0;
}

static int lock_again(pthread_mutex_t* mutex, int kind) {
  if (kind == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
  if (kind != PTHREAD_MUTEX_RECURSIVE) fenceline_fail("locks a mutex that it already holds", NULL);
  fenceline_add_hold(mutex, fenceline_held_alone);
  return 0;
}

int pthread_mutex_lock(pthread_mutex_t* mutex) {
  const int kind = kind_of_mutex(mutex);
  if (fenceline_hold_on(mutex)) return lock_again(mutex, kind);
  fenceline_acquire(&mutex->__data.__lock);
  fenceline_add_hold(mutex, fenceline_held_alone);
  return 0;
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) {
  const int kind = kind_of_mutex(mutex);
  if (fenceline_hold_on(mutex)) return kind == PTHREAD_MUTEX_RECURSIVE ? lock_again(mutex, kind) : EBUSY;
  if (!try_acquire(&mutex->__data.__lock)) return EBUSY;
  fenceline_add_hold(mutex, fenceline_held_alone);
  return 0;
}

/// The `try_lock` of C and C++. Unlike that of POSIX, it may fail although the mutex is free (C17 7.26.4.5,
/// [thread.mutex.requirements.mutex]).
int fenceline_mutex_try_lock(pthread_mutex_t* mutex) {
  const int kind = kind_of_mutex(mutex);
  if (fenceline_hold_on(mutex)) return lock_again(mutex, kind);
  return fenceline_by_chance() ? EBUSY : pthread_mutex_trylock(mutex);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const struct timespec* deadline) {
  const int kind = kind_of_mutex(mutex);
  if (fenceline_hold_on(mutex)) return lock_again(mutex, kind);
  if (pthread_mutex_trylock(mutex) == 0) return 0;
  if (!fenceline_is_valid_time(deadline)) return EINVAL;
  fenceline_reach_time(fenceline_nanoseconds(deadline));
  return ETIMEDOUT;
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const struct timespec* deadline) {
  return pthread_mutex_timedlock(mutex, deadline);
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) {
  const int kind = kind_of_mutex(mutex);
  if (!fenceline_drop_hold(mutex)) {
    if (kind == PTHREAD_MUTEX_ERRORCHECK || kind == PTHREAD_MUTEX_RECURSIVE) return EPERM;
    fenceline_fail("unlocks a mutex that it does not hold", NULL);
  }
  if (kind != PTHREAD_MUTEX_RECURSIVE || !fenceline_hold_on(mutex)) fenceline_release(&mutex->__data.__lock);
  return 0;
}

/// The `unlock` of C and C++, for which no kind of mutex reports misuse.
int fenceline_mutex_unlock(pthread_mutex_t* mutex) {
  if (pthread_mutex_unlock(mutex) != 0) fenceline_fail("unlocks a mutex that it does not hold", NULL);
  return 0;
}

int pthread_mutexattr_init(pthread_mutexattr_t* attributes) {
  attributes->__align = PTHREAD_MUTEX_DEFAULT;
  return 0;
}

int pthread_mutexattr_settype(pthread_mutexattr_t* attributes, int kind) {
  if (kind < PTHREAD_MUTEX_NORMAL || kind > PTHREAD_MUTEX_ADAPTIVE_NP) return EINVAL;
  attributes->__align = kind;
  return 0;
}

int pthread_mutexattr_gettype(const pthread_mutexattr_t* attributes, int* kind) {
  *kind = attributes->__align;
  return 0;
}

// There is one process, and there are no priorities.
int pthread_mutexattr_setpshared(pthread_mutexattr_t* attributes, int is_shared) { return 0; }
int pthread_mutexattr_setprotocol(pthread_mutexattr_t* attributes, int protocol) { return 0; }
int pthread_mutexattr_destroy(pthread_mutexattr_t* attributes) { return 0; }

int pthread_spin_init(pthread_spinlock_t* lock, int is_shared) {
  *(int*)lock = 0;
  return 0;
}

int pthread_spin_destroy(pthread_spinlock_t* lock) {
  if (*(int*)lock != 0) fenceline_fail("destroys a spin lock that is locked", NULL);
  return 0;
}

int pthread_spin_lock(pthread_spinlock_t* lock) {
  if (fenceline_hold_on(lock)) fenceline_fail("locks a spin lock that it already holds", NULL);
  fenceline_acquire((int*)lock);
  fenceline_add_hold(lock, fenceline_held_alone);
  return 0;
}

int pthread_spin_trylock(pthread_spinlock_t* lock) {
  if (!try_acquire((int*)lock)) return EBUSY;
  fenceline_add_hold(lock, fenceline_held_alone);
  return 0;
}

int pthread_spin_unlock(pthread_spinlock_t* lock) {
  if (!fenceline_drop_hold(lock)) fenceline_fail("unlocks a spin lock that it does not hold", NULL);
  fenceline_release((int*)lock);
  return 0;
}
