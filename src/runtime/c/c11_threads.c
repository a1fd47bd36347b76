// C's <threads.h> (C17 7.26), over POSIX threads. Its types have room for theirs.

#include <errno.h>
#include <pthread.h>
#include <threads.h>

#include "services.h"

int fenceline_mutex_try_lock(pthread_mutex_t* mutex);
int fenceline_mutex_unlock(pthread_mutex_t* mutex);

static int c11_status(int error) {
  if (error == 0) return thrd_success;
  if (error == EBUSY) return thrd_busy;
  return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

struct c11_start {
  thrd_start_t routine;
  void* argument;
};

static void* run_c11_thread(void* message) {
  const struct c11_start* start = message;
  return (void*)(long)start->routine(start->argument);
}

int thrd_create(thrd_t* handle, thrd_start_t routine, void* argument) {
  struct c11_start* start = fenceline_allocate(sizeof *start, 0);
  start->routine = routine;
  start->argument = argument;
  // The completion of this call synchronizes with the start of the thread (7.26.5.1), so the handle is set
  // first.
  const thrd_t thread = fenceline_reserve_thread();
  *handle = thread;
  fenceline_start_thread(thread, run_c11_thread, start);
  return thrd_success;
}

int thrd_join(thrd_t thread, int* result) {
  void* message = NULL;
  if (pthread_join(thread, &message) != 0) return thrd_error;
  if (result) *result = (int)(long)message;
  return thrd_success;
}

int thrd_detach(thrd_t thread) { return c11_status(pthread_detach(thread)); }
thrd_t thrd_current(void) { return pthread_self(); }
int thrd_equal(thrd_t first, thrd_t second) { return first == second; }
void thrd_exit(int result) { pthread_exit((void*)(long)result); }
void thrd_yield(void) {}

int thrd_sleep(const struct timespec* duration, struct timespec* left) {
  return clock_nanosleep(CLOCK_REALTIME, 0, duration, left) == 0 ? 0 : -2;
}

int mtx_init(mtx_t* mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_settype(&attributes,
                            type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL);
  return c11_status(pthread_mutex_init((pthread_mutex_t*)mutex, &attributes));
}

int mtx_lock(mtx_t* mutex) { return c11_status(pthread_mutex_lock((pthread_mutex_t*)mutex)); }

int mtx_trylock(mtx_t* handle) {
  pthread_mutex_t* mutex = (pthread_mutex_t*)handle;
  // Unlike C++, C lets the holder try.
  return c11_status(fenceline_hold_on(mutex) ? pthread_mutex_trylock(mutex)
                                             : fenceline_mutex_try_lock(mutex));
}

int mtx_timedlock(mtx_t* mutex, const struct timespec* deadline) {
  return c11_status(pthread_mutex_timedlock((pthread_mutex_t*)mutex, deadline));
}

int mtx_unlock(mtx_t* mutex) { return c11_status(fenceline_mutex_unlock((pthread_mutex_t*)mutex)); }
void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy((pthread_mutex_t*)mutex); }

int cnd_init(cnd_t* condition) { return c11_status(pthread_cond_init((pthread_cond_t*)condition, NULL)); }
int cnd_signal(cnd_t* condition) { return c11_status(pthread_cond_signal((pthread_cond_t*)condition)); }
int cnd_broadcast(cnd_t* condition) { return c11_status(pthread_cond_broadcast((pthread_cond_t*)condition)); }
void cnd_destroy(cnd_t* condition) { pthread_cond_destroy((pthread_cond_t*)condition); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return c11_status(pthread_cond_wait((pthread_cond_t*)condition, (pthread_mutex_t*)mutex));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const struct timespec* deadline) {
  return c11_status(pthread_cond_timedwait((pthread_cond_t*)condition, (pthread_mutex_t*)mutex, deadline));
}

void call_once(once_flag* flag, void (*routine)(void)) { pthread_once((pthread_once_t*)flag, routine); }

int tss_create(tss_t* key, tss_dtor_t destructor) { return c11_status(pthread_key_create(key, destructor)); }
void tss_delete(tss_t key) { pthread_key_delete(key); }
void* tss_get(tss_t key) { return pthread_getspecific(key); }
int tss_set(tss_t key, void* value) { return c11_status(pthread_setspecific(key, value)); }
