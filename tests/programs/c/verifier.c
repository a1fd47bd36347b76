// expect cpp20 -D RUN=assume: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=every_byte: assert_fails=yes
// expect cpp20 -D RUN=some_ints: assert_fails=unknown
// expect cpp20 -D RUN=negative_ints: assert_fails=yes
// expect cpp20 -D RUN=atomic_sections: race=no assert_fails=no hang=no

#include <dat3m.h>
#include <genmc.h>

#include "scenario.h"

static void publish(void) {
  data = 1;
  atomic_store(&turn, 1);
}

static void consume(void) {
  __VERIFIER_assume(atomic_load(&turn));
  __VERIFIER_assert(data == 1);
}

void assume(void) { both(publish, consume); }
void every_byte(void) { assert(__VERIFIER_nondet_uchar() != 173); }
void some_ints(void) { assert(__VERIFIER_nondet_int() != 173); }
void negative_ints(void) { assert(__VERIFIER_nondet_int() >= 0); }

static void add(void) {
  __VERIFIER_atomic_begin();
  data++;
  __VERIFIER_atomic_end();
}

void atomic_sections(void) {
  both(add, add);
  assert(data == 2);
}
