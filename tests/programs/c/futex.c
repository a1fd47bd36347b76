// expect cpp20 -D RUN=event: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=errors: assert_fails=no hang=no
// expect cpp20 -D RUN=no_wake: hang=yes
// expect cpp20 -D RUN=wake_too_few: hang=yes
// expect cpp20 -D RUN=wakes_for_no_reason: assert_fails=yes
// expect cpp20 -D RUN=a_wake_is_no_release_store: race=yes
// refuse cpp20 -D RUN=requeue: only waiting and waking

#define _GNU_SOURCE
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scenario.h"

static atomic_int word;
static int wakes = INT_MAX;
static memory_order order = memory_order_release;

static long wait_at(int value, const struct timespec* timeout) {
  return syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, timeout);
}

static void consume(void) {
  while (!atomic_load_explicit(&word, memory_order_acquire)) wait_at(0, NULL);
  assert(data == 1);
}

static void produce(void) {
  data = 1;
  atomic_store_explicit(&word, 1, order);
  if (wakes > 0) syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, wakes);
}

void event(void) {
  start(consume);
  both(consume, produce);
}

void errors(void) {
  assert(wait_at(1, NULL) == -1 && errno == EAGAIN);
  const struct timespec timeout = {5, 0};
  const time_t before = time(NULL);
  while (wait_at(0, &timeout) == 0) continue;
  assert(errno == ETIMEDOUT && time(NULL) >= before + 5);
  assert(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1) == 0);
}

void no_wake(void) {
  wakes = 0;
  both(consume, produce);
}

void wake_too_few(void) {
  wakes = 1;
  event();
}

void wakes_for_no_reason(void) { assert(wait_at(0, NULL) != 0); }

void a_wake_is_no_release_store(void) {
  order = memory_order_relaxed;
  both(consume, produce);
}

void requeue(void) { syscall(SYS_futex, &word, FUTEX_REQUEUE_PRIVATE, 1, 1, &turn); }
