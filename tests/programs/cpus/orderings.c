// What each CPU keeps in order with no help from the source.
//
// expect x86 -D RUN=relaxed_flag: race=no assert_fails=no
// expect arm -D RUN=relaxed_flag: race=yes assert_fails=yes
// expect riscv -D RUN=relaxed_flag: race=yes assert_fails=yes
// expect power -D RUN=relaxed_flag: race=yes assert_fails=yes
// expect cpp20 -D RUN=follows_a_pointer: race=yes memory_error=yes
// expect arm -D RUN=follows_a_pointer: race=no assert_fails=no memory_error=no
// expect riscv -D RUN=follows_a_pointer: race=no assert_fails=no memory_error=no
// expect power -D RUN=follows_a_pointer: race=no assert_fails=no memory_error=no
// expect arm -D RUN=follows_a_copied_pointer: race=no assert_fails=no memory_error=no
// expect x86 -D RUN=publishes_too_early: race=no memory_error=no
// expect arm -D RUN=publishes_too_early: race=yes memory_error=yes
// expect arm -D RUN=indexes_by_a_comparison: assert_fails=yes
// expect riscv -D RUN=indexes_by_a_comparison: assert_fails=no
// expect x86 -D RUN=frees_after_a_relaxed_flag: memory_error=no
// expect power -D RUN=frees_after_a_relaxed_flag: memory_error=yes
// expect cpp20 -D RUN=frees_after_a_branch: memory_error=yes
// expect power -D RUN=frees_after_a_branch: memory_error=no
// expect x86 -D RUN=buffers_loads: assert_fails=no
// expect arm -D RUN=buffers_loads: assert_fails=yes
// expect arm -D RUN=buffers_loads -D DEPENDS=1: assert_fails=no
// expect x86 -D RUN=buffers_stores: assert_fails=yes
// expect arm -D RUN=buffers_stores: assert_fails=no
// expect riscv -D RUN=buffers_stores: assert_fails=yes
// expect arm -D RUN=passes_a_store_on: assert_fails=no
// expect power -D RUN=passes_a_store_on: assert_fails=yes
// expect x86 -D RUN=fails_for_no_reason: assert_fails=no
// expect arm -D RUN=fails_for_no_reason: assert_fails=yes

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define get(object) atomic_load_explicit(object, memory_order_relaxed)
#define put(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define release(object, value) atomic_store_explicit(object, value, memory_order_release)

static atomic_int x, y;
static int data[2], first, second;
static int* _Atomic shared;
static int* block;

static void* start(void* function) {
  ((void (*)(void))function)();
  return NULL;
}

static void run(void (*one)(void), void (*other)(void)) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, start, one);
  pthread_create(&threads[1], NULL, start, other);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void set_flag(void) {
  data[1] = 1;
  put(&x, 1);
}
static void await_flag(void) {
  while (!get(&x)) continue;
  assert(data[1] == 1);
}
void relaxed_flag(void) { run(set_flag, await_flag); }

static int* new_number(void) {
  int* number = malloc(sizeof *number);
  *number = 7;
  return number;
}
static void publish(void) { release(&shared, new_number()); }
static void publish_relaxed(void) { put(&shared, new_number()); }
static void follow(void) {
  int* number;
  for (int tries = 0; !(number = get(&shared)); tries++) continue;
  assert(*number == 7);
}
static void follow_copy(void) {
  int* numbers[40] = {get(&shared)};
  int** copy = malloc(sizeof numbers);
  memcpy(copy, numbers, sizeof numbers);
  if (copy[0]) assert(*copy[0] == 7);
  free(copy);
}
void follows_a_pointer(void) { run(publish, follow); }
void follows_a_copied_pointer(void) { run(publish, follow_copy); }
void publishes_too_early(void) { run(publish_relaxed, follow); }

static void release_flag(void) {
  data[1] = 1;
  release(&x, 5);
}
static void index_by_comparison(void) {
  const int is_set = get(&x) == 5;
  assert(data[is_set] == is_set);
}
void indexes_by_a_comparison(void) { run(release_flag, index_by_comparison); }

static void use_and_put(void) {
  *block = 1;
  put(&x, 1);
}
static void use_and_release(void) {
  *block = 1;
  release(&x, 1);
}
static void free_if_done(void) {
  if (get(&x)) free(block);
}
void frees_after_a_relaxed_flag(void) {
  block = new_number();
  run(use_and_put, free_if_done);
}
void frees_after_a_branch(void) {
  block = new_number();
  run(use_and_release, free_if_done);
}

#ifdef DEPENDS
#define ONE(read) (1 + (read) - (read))
#else
#define ONE(read) 1
#endif
static void x_then_y(void) {
  first = get(&x);
  put(&y, ONE(first));
}
static void y_then_x(void) {
  second = get(&y);
  put(&x, ONE(second));
}
void buffers_loads(void) {
  run(x_then_y, y_then_x);
  assert(!first || !second);
}

static void release_x(void) {
  release(&x, 1);
  first = acquire(&y);
}
static void release_y(void) {
  release(&y, 1);
  second = acquire(&x);
}
void buffers_stores(void) {
  run(release_x, release_y);
  assert(first || second);
}

static void pass_on(void) { put(&y, get(&x)); }
static void look(void) {
  if (acquire(&y)) assert(get(&x));
}
void passes_a_store_on(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, start, pass_on);
  pthread_create(&thread, NULL, start, look);
  put(&x, 1);
}

void fails_for_no_reason(void) {
  int expected = 0;
  assert(atomic_compare_exchange_weak(&x, &expected, 1));
}

int main(void) { RUN(); }
