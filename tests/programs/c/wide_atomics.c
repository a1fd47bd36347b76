// expect cpp20 -D RUN=whole: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=relaxed_orders_nothing: race=yes
// expect cpp20 -D RUN=padded: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=misaligned: memory_error=yes
// expect cpp20 -D RUN=known_to_be_misaligned: memory_error=no
// refuse cpp20 -D RUN=too_wide: 16 bytes

#include "scenario.h"

struct pair {
  long first;
  long second;
};

// With no `_Atomic` to align it, the compiler calls the library.
static struct pair shared __attribute__((aligned(16)));
static int order = __ATOMIC_ACQ_REL;

static void add(void) {
  struct pair seen = {0, 0};
  struct pair next;
  do {
    assert(seen.first == -seen.second);
    next = (struct pair){seen.first + 1, seen.second - 1};
  } while (!__atomic_compare_exchange(&shared, &seen, &next, 0, order, __ATOMIC_RELAXED));
}

static void first(void) {
  data = 1;
  add();
  give_turn();
}

static void second(void) {
  await_turn();
  add();
  data = 2;
}

void whole(void) {
  both(add, add);
  both(first, second);
  assert(shared.first == 4 && shared.second == -4);
}

void relaxed_orders_nothing(void) {
  order = __ATOMIC_RELAXED;
  both(first, second);
}

static struct tagged {
  char tag;
  int count;
} with_padding __attribute__((aligned(8)));

static void add_with_padding(void) {
  // Through a pointer, its alignment is not known, so the compiler calls the library.
  struct tagged* object = &with_padding;
  struct tagged seen;
  struct tagged next;
  next.tag = 1;
  __atomic_load(object, &seen, __ATOMIC_RELAXED);
  do {
    next.count = seen.count + 1;
  } while (!__atomic_compare_exchange(object, &seen, &next, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

void padded(void) {
  both(add_with_padding, add_with_padding);
  assert(with_padding.count == 2);
}

void misaligned(void) {
  static long words[2];
  atomic_fetch_add((atomic_long*)((char*)words + 4), 1);
}

void known_to_be_misaligned(void) {
  static struct {
    int first;
    struct halves {
      int low, high;
    } second;
  } outer;
  struct halves seen;
  __atomic_load(&outer.second, &seen, __ATOMIC_RELAXED);
}

void too_wide(void) {
  static _Atomic struct { long words[3]; } wide;
  (void)atomic_load(&wide);
}
