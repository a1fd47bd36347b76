// Semaphores, barriers and `pthread_once`.
//
// expect cpp20 -D RUN=semaphore: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=too_few_posts: hang=yes
// expect cpp20 -D RUN=posts_are_not_ordered: race=yes
// expect cpp20 -D RUN=barrier: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=either_is_serial: assert_fails=yes
// expect cpp20 -D RUN=too_few_arrive: hang=yes
// expect cpp20 -D RUN=once: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=later_callers_are_not_ordered: race=yes

#include <semaphore.h>

#include "scenario.h"

static sem_t items;

static void post_twice(void) {
  data = 1;
  sem_post(&items);
  sem_post(&items);
}

static void take(void) {
  sem_wait(&items);
  assert(data == 1);
}

void semaphore(void) {
  sem_init(&items, 0, 0);
  const pthread_t taker = start(take);
  both(take, post_twice);
  pthread_join(taker, NULL);
  const struct timespec deadline = in_a_second();
  assert(sem_trywait(&items) == -1 && errno == EAGAIN);
  assert(sem_timedwait(&items, &deadline) == -1 && errno == ETIMEDOUT);
}

void too_few_posts(void) {
  semaphore();
  take();
}

static void post_first(void) {
  post_twice();
  give_turn();
}

static void post_second(void) {
  await_turn();
  post_twice();
}

void posts_are_not_ordered(void) {
  sem_init(&items, 0, 0);
  both(post_first, post_second);
}

static pthread_barrier_t* meeting;

static void make_barrier(unsigned count) {
  meeting = malloc(sizeof *meeting);
  pthread_barrier_init(meeting, NULL, count);
}

static void meet_twice(void) {
  if (pthread_barrier_wait(meeting) == PTHREAD_BARRIER_SERIAL_THREAD) data++;
  if (pthread_barrier_wait(meeting) == PTHREAD_BARRIER_SERIAL_THREAD) {
    pthread_barrier_destroy(meeting);
    free(meeting);
  }
  assert(data == 1);
}

void barrier(void) {
  make_barrier(2);
  both(meet_twice, meet_twice);
}

static void meet(void) { pthread_barrier_wait(meeting); }
static void meet_as_serial(void) { assert(pthread_barrier_wait(meeting) == PTHREAD_BARRIER_SERIAL_THREAD); }

void either_is_serial(void) {
  make_barrier(2);
  both(meet, meet_as_serial);
}

void too_few_arrive(void) {
  make_barrier(3);
  both(meet, meet);
}

static pthread_once_t flag = PTHREAD_ONCE_INIT;
static void add(void) { data++; }

static void use(void) {
  pthread_once(&flag, add);
  assert(data == 1);
}

void once(void) { both(use, use); }

static int other;

static void write_then_use(void) {
  other = 1;
  use();
  give_turn();
}

static void use_then_write(void) {
  await_turn();
  use();
  other = 2;
}

void later_callers_are_not_ordered(void) {
  use();
  both(write_then_use, use_then_write);
}
