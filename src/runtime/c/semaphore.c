// Semaphores, for POSIX and for C++: a counter that is raised with release and lowered with acquire
// ([thread.sema.cnt]). A timed wait is one attempt, as for a mutex.

#include <errno.h>
#include <limits.h>
#include <semaphore.h>

#include "services.h"

/// Says whether it took one. It guesses that the count is 1, so that waiting is a single compare-exchange.
int fenceline_take_count(int* count, int waits) {
  for (;;) {
    int seen = 1;
    if (__atomic_compare_exchange_n(count, &seen, 0, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) return 1;
    if (seen > 0) {
      // A further attempt would only repeat the execution in which the first came later.
      if (!__atomic_compare_exchange_n(count, &seen, seen - 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        fenceline_discard();
      return 1;
    }
    if (!waits) return 0;
  }
}

struct semaphore {
  int count;
  int is_destroyed;
};

static int* count_of(sem_t* handle) {
  struct semaphore* semaphore = (struct semaphore*)handle;
  if (semaphore->is_destroyed) fenceline_fail("uses a semaphore that has been destroyed", NULL);
  return &semaphore->count;
}

static int semaphore_error(int error) {
  errno = error;
  return -1;
}

int sem_init(sem_t* handle, int is_shared, unsigned count) {
  if (count > SEM_VALUE_MAX) return semaphore_error(EINVAL);
  struct semaphore* semaphore = (struct semaphore*)handle;
  semaphore->count = (int)count;
  semaphore->is_destroyed = 0;
  return 0;
}

int sem_destroy(sem_t* semaphore) {
  count_of(semaphore);
  ((struct semaphore*)semaphore)->is_destroyed = 1;
  return 0;
}

int sem_post(sem_t* semaphore) {
  if (__atomic_fetch_add(count_of(semaphore), 1, __ATOMIC_RELEASE) == SEM_VALUE_MAX)
    fenceline_fail("raises a semaphore above its maximum", NULL);
  return 0;
}

int sem_wait(sem_t* semaphore) {
  fenceline_take_count(count_of(semaphore), 1);
  return 0;
}

int sem_trywait(sem_t* semaphore) {
  return fenceline_take_count(count_of(semaphore), 0) ? 0 : semaphore_error(EAGAIN);
}

int sem_timedwait(sem_t* semaphore, const struct timespec* deadline) {
  if (fenceline_take_count(count_of(semaphore), 0)) return 0;
  if (!fenceline_is_valid_time(deadline)) return semaphore_error(EINVAL);
  fenceline_reach_time(fenceline_nanoseconds(deadline));
  return semaphore_error(ETIMEDOUT);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const struct timespec* deadline) {
  return sem_timedwait(semaphore, deadline);
}

int sem_getvalue(sem_t* semaphore, int* count) {
  *count = __atomic_load_n(count_of(semaphore), __ATOMIC_RELAXED);
  return 0;
}
