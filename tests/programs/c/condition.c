// expect cpp20 -D RUN=broadcast: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=timed: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=times_out: assert_fails=yes
// expect cpp20 -D RUN=signal_wakes_only_one: hang=yes
// expect cpp20 -D RUN=signal_wakes_either: hang=yes
// expect cpp20 -D RUN=destroyed_under_a_timed_wait: assert_fails=yes
// expect cpp20 -D RUN=wakes_for_no_reason: assert_fails=yes
// expect cpp20 -D RUN=a_signal_is_lost: hang=yes
// expect cpp20 -D RUN=a_signal_orders_nothing: race=yes

#include "scenario.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int is_ready;

static void wait_until_ready(void) {
  pthread_mutex_lock(&mutex);
  while (!is_ready) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void make_ready(void) {
  pthread_mutex_lock(&mutex);
  is_ready = 1;
  pthread_mutex_unlock(&mutex);
}

static void wake_all(void) {
  make_ready();
  pthread_cond_broadcast(&changed);
}

static void wake_one(void) {
  make_ready();
  pthread_cond_signal(&changed);
}

static void two_wait_for(void (*wake)(void)) {
  const pthread_t waiter = start(wait_until_ready);
  both(wait_until_ready, wake);
  pthread_join(waiter, NULL);
}

void broadcast(void) {
  two_wait_for(wake_all);
  pthread_cond_destroy(&changed);
}

void signal_wakes_only_one(void) { two_wait_for(wake_one); }

static void wait_a_second(void) {
  const struct timespec deadline = in_a_second();
  pthread_mutex_lock(&mutex);
  while (!is_ready && pthread_cond_timedwait(&changed, &mutex, &deadline) == 0) continue;
  assert(is_ready || time(NULL) >= deadline.tv_sec);
  data = is_ready;
  pthread_mutex_unlock(&mutex);
}

void timed(void) {
  wait_a_second();
  both(wait_a_second, wake_one);
}

void times_out(void) {
  both(wait_a_second, wake_one);
  assert(data);
}

// The thread that came later, and is not waited for, may take the signal.
static void wait_later(void) {
  await_turn();
  wait_a_second();
}

static void wait_first(void) {
  pthread_mutex_lock(&mutex);
  give_turn();
  while (!is_ready) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

void signal_wakes_either(void) {
  start(wait_later);
  both(wait_first, wake_one);
}

static void wait_once(void) {
  const struct timespec deadline = in_a_second();
  pthread_mutex_lock(&mutex);
  give_turn();
  pthread_cond_timedwait(&changed, &mutex, &deadline);
  pthread_mutex_unlock(&mutex);
}

static void destroy(void) {
  await_turn();
  make_ready();
  pthread_cond_destroy(&changed);
}

void destroyed_under_a_timed_wait(void) { both(wait_once, destroy); }

void wakes_for_no_reason(void) {
  pthread_mutex_lock(&mutex);
  pthread_cond_wait(&changed, &mutex);
  abort();
}

static void wait_for_turn(void) {
  pthread_mutex_lock(&mutex);
  while (!atomic_load(&turn)) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void signal_without_the_mutex(void) {
  atomic_store(&turn, 1);
  pthread_cond_signal(&changed);
}

void a_signal_is_lost(void) { both(wait_for_turn, signal_without_the_mutex); }

static void write_and_signal(void) {
  data = 1;
  pthread_cond_signal(&changed);
  give_turn();
}

static void signal_and_write(void) {
  await_turn();
  pthread_cond_signal(&changed);
  data = 2;
}

void a_signal_orders_nothing(void) { both(write_and_signal, signal_and_write); }
