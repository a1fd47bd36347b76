// expect cpp20 -D RUN=ending: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=c11: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=c11_try_may_fail: assert_fails=yes
// expect cpp20 -D RUN=join_twice: assert_fails=yes
// expect cpp20 -D RUN=outlive_main: assert_fails=yes
// expect cpp20 -D RUN=exit_ends_waiting: hang=no
// expect cpp20 -D RUN=exit_handlers: race=no assert_fails=no memory_error=no
// expect cpp20 -D RUN=a_handler_races: race=yes
// expect cpp20 -D RUN=the_handle_comes_late: race=yes
// expect cpp20 -D RUN=thread_local_outlived: memory_error=yes
// expect cpp20 -D RUN=thread_local_lent: race=no memory_error=no
// expect cpp20 -D RUN=the_library_orders_nothing: race=yes

#include <stdio.h>
#include <threads.h>
#include <unistd.h>

#include "scenario.h"

static pthread_key_t key;

static void note(void* digit) { data = data * 10 + (int)(long)digit; }

static void* leave_early(void* result) {
  pthread_setspecific(key, (void*)3);
  pthread_cleanup_push(note, (void*)2);
  pthread_cleanup_push(note, (void*)1);
  pthread_cleanup_pop(1);
  pthread_exit(result);
  pthread_cleanup_pop(0);
  abort();
}

void ending(void) {
  pthread_key_create(&key, note);
  pthread_t thread;
  pthread_create(&thread, NULL, leave_early, &key);
  void* result;
  pthread_join(thread, &result);
  assert(result == &key && data == 123 && !pthread_getspecific(key));
  assert(!pthread_equal(thread, pthread_self()));
}

static mtx_t mutex;
static thrd_t c11_thread;

static int add(void* unused) {
  assert(thrd_equal(c11_thread, thrd_current()));
  while (mtx_trylock(&mutex) != thrd_success) thrd_yield();
  data++;
  mtx_unlock(&mutex);
  thrd_exit(-7);
}

void c11(void) {
  mtx_init(&mutex, mtx_plain);
  thrd_create(&c11_thread, add, NULL);
  mtx_lock(&mutex);
  data++;
  mtx_unlock(&mutex);
  int result;
  thrd_join(c11_thread, &result);
  assert(result == -7 && data == 2);
}

void c11_try_may_fail(void) {
  mtx_init(&mutex, mtx_plain);
  assert(mtx_trylock(&mutex) == thrd_success);
}

void join_twice(void) {
  const pthread_t thread = start(give_turn);
  pthread_join(thread, NULL);
  pthread_join(thread, NULL);
}

void outlive_main(void) { pthread_detach(start(abort)); }

void exit_ends_waiting(void) {
  start(await_turn);
  exit(0);
}

static void one(void) { note((void*)1); }
static void two(void) { note((void*)2); }
static void expect_both(void) { assert(data == 12); }

static void add_two(void) {
  atexit(two);
  atomic_store(&turn, 1);
}

static void add_one(void) {
  while (!atomic_load(&turn)) continue;
  atexit(one);
}

void exit_handlers(void) {
  atexit(expect_both);
  both(add_two, add_one);
}

void a_handler_races(void) {
  atexit(one);
  start(two);
}

static pthread_t handle;
static void* read_handle(void* unused) { return (void*)handle; }
void the_handle_comes_late(void) { pthread_create(&handle, NULL, read_handle, NULL); }

static void use_the_library(void) {
  free(malloc(1));
  printf("%d %ld\n", rand(), time(NULL));
  usleep(10);
}

static void first(void) {
  one();
  use_the_library();
  give_turn();
}

static void second(void) {
  await_turn();
  use_the_library();
  two();
}

void the_library_orders_nothing(void) { both(first, second); }

static _Thread_local int lent;
static _Atomic(int*) borrowed;

static void lend(void) { borrowed = &lent; }

void thread_local_outlived(void) {
  pthread_join(start(lend), NULL);
  data = *borrowed;
}

static void lend_until_returned(void) {
  lend();
  while (borrowed) continue;
}

static void borrow(void) {
  while (!borrowed) continue;
  ++*borrowed;
  borrowed = NULL;
}

void thread_local_lent(void) { both(lend_until_returned, borrow); }
