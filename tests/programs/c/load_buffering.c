// expect cpp20 -D RUN=both_see_the_future: assert_fails=yes
// expect rc11 -D RUN=both_see_the_future: assert_fails=no
// expect tso -D RUN=both_see_the_future: assert_fails=no
// expect sc -D RUN=both_see_the_future: assert_fails=no
// expect cpp20 -D RUN=out_of_thin_air: assert_fails=no
// expect cpp20 -D RUN=through_a_plain_variable: assert_fails=no
// expect cpp20 -D RUN=same_on_both_arms: assert_fails=yes

#include "scenario.h"

static atomic_int x;
static atomic_int y;
static int first;
static int second;

static int get(atomic_int* from) { return atomic_load_explicit(from, memory_order_relaxed); }
static void set(atomic_int* to, int value) { atomic_store_explicit(to, value, memory_order_relaxed); }

static void copy_y_to_x(void) { set(&x, second = get(&y)); }

static void with_a_copier(void (*routine)(void)) {
  both(routine, copy_y_to_x);
  assert(first == 0 || second == 0);
}

static void read_then_write(void) {
  first = get(&x);
  set(&y, 1);
}

void both_see_the_future(void) { with_a_copier(read_then_write); }

static void write_if_read(void) {
  if ((first = get(&x))) set(&y, 1);
}

void out_of_thin_air(void) { with_a_copier(write_if_read); }

static void pass_through_memory(void) {
  data = first = get(&x);
  set(&y, *(volatile int*)&data);
}

void through_a_plain_variable(void) { with_a_copier(pass_through_memory); }

static void write_either_way(void) {
  if (get(&x)) {
    first = 1;
    set(&y, 1);
  } else {
    set(&y, 1);
  }
}

void same_on_both_arms(void) { with_a_copier(write_either_way); }
