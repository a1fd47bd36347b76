// A file has several scenarios. `-D RUN=NAME` picks one.

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static int data;

static void* call(void* routine) {
  ((void (*)(void))routine)();
  return NULL;
}

static pthread_t start(void (*routine)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, call, (void*)routine);
  return thread;
}

static void both(void (*first)(void), void (*second)(void)) {
  const pthread_t thread = start(first);
  second();
  pthread_join(thread, NULL);
}

// A turn fixes which thread comes first, and orders no memory.
static atomic_int turn;
static void give_turn(void) { atomic_store_explicit(&turn, 1, memory_order_relaxed); }
static void await_turn(void) {
  while (!atomic_load_explicit(&turn, memory_order_relaxed)) continue;
}

static struct timespec in_a_second(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_sec++;
  return time;
}

void RUN(void);
int main(void) { RUN(); }
