// For scenarios in which one thread polls a flag that another raises.

#include "scenario.h"

static atomic_int ready;

static int is_ready(void) { return atomic_load_explicit(&ready, memory_order_acquire); }

static void publish(void) {
  data = 1;
  atomic_store_explicit(&ready, 1, memory_order_release);
}
