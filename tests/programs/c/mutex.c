// expect cpp20 -D RUN=excludes: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=kinds: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=timed: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=spin_lock: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=two_mutexes_order_nothing: race=yes
// expect cpp20 -D RUN=a_failed_try_orders_nothing: race=yes
// expect cpp20 -D RUN=a_mutex_is_no_fence: assert_fails=yes
// expect cpp20 -D RUN=opposite_orders: hang=yes
// expect cpp20 -D RUN=unlock_by_another: assert_fails=yes
// expect cpp20 -D RUN=lock_twice: assert_fails=yes
// expect cpp20 -D RUN=destroy_while_locked: assert_fails=yes

#define _GNU_SOURCE
#include "scenario.h"

static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;

static void add_under(pthread_mutex_t* mutex) {
  pthread_mutex_lock(mutex);
  data++;
  pthread_mutex_unlock(mutex);
}

static void add(void) { add_under(&a); }
static void lock_a(void) { pthread_mutex_lock(&a); }

void excludes(void) {
  both(add, add);
  assert(data == 2);
  assert(pthread_mutex_trylock(&a) == 0 && pthread_mutex_trylock(&a) == EBUSY);
  pthread_mutex_unlock(&a);
  pthread_mutex_destroy(&a);
}

static void add_nested(void) {
  pthread_mutex_lock(&a);
  add();
  data++;
  pthread_mutex_unlock(&a);
}

void kinds(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&a, &attributes);
  both(add_nested, add_nested);
  assert(data == 4);
  pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  assert(pthread_mutex_unlock(&checked) == EPERM);
  assert(pthread_mutex_lock(&checked) == 0 && pthread_mutex_lock(&checked) == EDEADLK);
}

void timed(void) {
  pthread_join(start(lock_a), NULL);
  const struct timespec deadline = in_a_second();
  assert(pthread_mutex_timedlock(&a, &deadline) == ETIMEDOUT);
  assert(time(NULL) >= deadline.tv_sec);
}

static pthread_spinlock_t spin;

static void add_spinning(void) {
  pthread_spin_lock(&spin);
  data++;
  pthread_spin_unlock(&spin);
}

void spin_lock(void) {
  pthread_spin_init(&spin, 0);
  both(add_spinning, add_spinning);
  assert(data == 2);
}

static void add_first(void) {
  add_under(&a);
  give_turn();
}

static void add_second(void) {
  await_turn();
  add_under(&b);
}

void two_mutexes_order_nothing(void) { both(add_first, add_second); }

static void add_and_keep(void) {
  add();
  lock_a();
  give_turn();
}

static void read_if_busy(void) {
  await_turn();
  if (pthread_mutex_trylock(&a) == EBUSY) data++;
}

void a_failed_try_orders_nothing(void) { both(add_and_keep, read_if_busy); }

static atomic_int x, y;
static int seen_x, seen_y;

static int store_then_load(atomic_int* own, pthread_mutex_t* mutex, atomic_int* other) {
  atomic_store_explicit(own, 1, memory_order_relaxed);
  pthread_mutex_lock(mutex);
  pthread_mutex_unlock(mutex);
  return atomic_load_explicit(other, memory_order_relaxed);
}

static void left(void) { seen_y = store_then_load(&x, &a, &y); }
static void right(void) { seen_x = store_then_load(&y, &b, &x); }

void a_mutex_is_no_fence(void) {
  both(left, right);
  assert(seen_x || seen_y);
}

static void nest(pthread_mutex_t* outer, pthread_mutex_t* inner) {
  pthread_mutex_lock(outer);
  add_under(inner);
  pthread_mutex_unlock(outer);
}

static void a_then_b(void) { nest(&a, &b); }
static void b_then_a(void) { nest(&b, &a); }
void opposite_orders(void) { both(a_then_b, b_then_a); }

void unlock_by_another(void) {
  pthread_join(start(lock_a), NULL);
  pthread_mutex_unlock(&a);
}

void lock_twice(void) { nest(&a, &a); }

void destroy_while_locked(void) {
  lock_a();
  pthread_mutex_destroy(&a);
}
