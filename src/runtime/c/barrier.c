// POSIX barriers. Every arrival of a round happens before every departure from it. The last to arrive is the
// serial thread, and the search lets each be the last.

#include <errno.h>
#include <pthread.h>

#include "services.h"

/// This is never freed: one thread may destroy the barrier while the others have yet to see the round end.
struct barrier_progress {
  unsigned long arrivals;
  unsigned long rounds;
};

struct barrier {
  /// Null once it is destroyed.
  struct barrier_progress* progress;
  unsigned long count;
};

static struct barrier* live_barrier(pthread_barrier_t* handle) {
  struct barrier* barrier = (struct barrier*)handle;
  if (!barrier->progress) fenceline_fail("uses a barrier that is not initialized", NULL);
  return barrier;
}

int pthread_barrier_init(pthread_barrier_t* handle, const pthread_barrierattr_t* attributes, unsigned count) {
  if (count == 0) return EINVAL;
  struct barrier* barrier = (struct barrier*)handle;
  barrier->progress = fenceline_allocate(sizeof *barrier->progress, 1);
  barrier->count = count;
  return 0;
}

int pthread_barrier_destroy(pthread_barrier_t* handle) {
  struct barrier* barrier = live_barrier(handle);
  if (__atomic_load_n(&barrier->progress->arrivals, __ATOMIC_RELAXED) % barrier->count != 0)
    fenceline_fail("destroys a barrier at which a thread waits", NULL);
  barrier->progress = NULL;
  return 0;
}

int pthread_barrier_wait(pthread_barrier_t* handle) {
  const struct barrier* barrier = live_barrier(handle);
  struct barrier_progress* progress = barrier->progress;
  const unsigned long count = barrier->count;
  const unsigned long earlier = __atomic_fetch_add(&progress->arrivals, 1, __ATOMIC_ACQ_REL);
  if (earlier % count == count - 1) {
    __atomic_fetch_add(&progress->rounds, 1, __ATOMIC_RELEASE);
    return PTHREAD_BARRIER_SERIAL_THREAD;
  }
  while (__atomic_load_n(&progress->rounds, __ATOMIC_ACQUIRE) <= earlier / count) continue;
  return 0;
}

int pthread_barrierattr_init(pthread_barrierattr_t* attributes) { return 0; }
int pthread_barrierattr_setpshared(pthread_barrierattr_t* attributes, int is_shared) { return 0; }
int pthread_barrierattr_destroy(pthread_barrierattr_t* attributes) { return 0; }
