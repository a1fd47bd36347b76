// Condition variables. Only the mutex orders anything. The coherence order of the sleepers' word is the
// single order of waits and notifications that [thread.condition.general] asks for.
//
// A timed wait can end in either way with no notification. So it enlists only where that may keep one from a
// thread that needs it, or be seen by the thread that destroys the condition variable. Those two watch it.

#include <errno.h>
#include <limits.h>
#include <pthread.h>

#include "services.h"

/// The only state in the object itself. Reading it also shows a use after the end of the object's life.
static int* destroyed_flag(pthread_cond_t* condition) { return (int*)condition; }

static void check_condition(pthread_cond_t* condition) {
  if (*destroyed_flag(condition)) fenceline_fail("uses a condition variable that has been destroyed", NULL);
}

int pthread_cond_init(pthread_cond_t* condition, const pthread_condattr_t* attributes) {
  *destroyed_flag(condition) = 0;
  return 0;
}

int pthread_cond_destroy(pthread_cond_t* condition) {
  check_condition(condition);
  fenceline_watch(condition);
  if (fenceline_is_watched(condition) &&
      __atomic_load_n(fenceline_companion(condition), __ATOMIC_RELAXED) != 0)
    fenceline_fail("destroys a condition variable on which a thread waits", NULL);
  *destroyed_flag(condition) = 1;
  return 0;
}

int pthread_cond_signal(pthread_cond_t* condition) {
  check_condition(condition);
  fenceline_notify_relaxed(condition, 1);
  return 0;
}

int pthread_cond_broadcast(pthread_cond_t* condition) {
  check_condition(condition);
  fenceline_notify_relaxed(condition, INT_MAX);
  return 0;
}

/// The deadline may be null.
static int wait_on_condition(pthread_cond_t* condition, pthread_mutex_t* mutex,
                             const struct timespec* deadline) {
  check_condition(condition);
  if (!fenceline_hold_on(mutex)) {
    if (mutex->__data.__kind == PTHREAD_MUTEX_ERRORCHECK) return EPERM;
    fenceline_fail("waits on a condition variable with a mutex that it does not hold", NULL);
  }
  if (deadline) fenceline_hold_clock();
  if (!deadline) fenceline_watch(condition);
  const int is_spurious = fenceline_by_chance();
  const int enlists = !is_spurious && (!deadline || fenceline_is_watched(condition));
  if (enlists) fenceline_enlist_relaxed(condition);
  pthread_mutex_unlock(mutex);
  int result = 0;
  if (enlists && !deadline) fenceline_sleep_relaxed(condition);
  // A wait may use up a notification and still time out (POSIX, pthread_cond_timedwait).
  if (!is_spurious && deadline && (!enlists || !fenceline_withdraw(condition) || fenceline_choose())) {
    fenceline_reach_time(fenceline_nanoseconds(deadline));
    result = ETIMEDOUT;
  }
  pthread_mutex_lock(mutex);
  return result;
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_on_condition(condition, mutex, NULL);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const struct timespec* deadline) {
  return fenceline_is_valid_time(deadline) ? wait_on_condition(condition, mutex, deadline) : EINVAL;
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const struct timespec* deadline) {
  return pthread_cond_timedwait(condition, mutex, deadline);
}

// All clocks are one, and there is one process.
int pthread_condattr_init(pthread_condattr_t* attributes) { return 0; }
int pthread_condattr_setclock(pthread_condattr_t* attributes, clockid_t clock) { return 0; }
int pthread_condattr_setpshared(pthread_condattr_t* attributes, int is_shared) { return 0; }
int pthread_condattr_destroy(pthread_condattr_t* attributes) { return 0; }
