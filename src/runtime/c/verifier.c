// The functions that tests for SV-COMP, GenMC and Dartagnan call.

#include <limits.h>

#include "services.h"

void __VERIFIER_assume(int condition) {
  if (!condition) fenceline_discard();
}

void __VERIFIER_assert(int condition) {
  if (!condition) fenceline_fail("fails __VERIFIER_assert", NULL);
}

void __VERIFIER_error(void) { fenceline_fail("calls __VERIFIER_error", NULL); }
void reach_error(void) { fenceline_fail("calls reach_error", NULL); }

// Waiting loops are found without hints, and no loop is cut unless the user asks.
void __VERIFIER_loop_bound(int bound) {}
void __VERIFIER_loop_begin(void) {}
void __VERIFIER_spin_start(void) {}
void __VERIFIER_spin_end(int leaves) {}

/// Atomic sections exclude each other, as critical sections of one lock. They may nest.
static int atomic_section_lock;
static _Thread_local int atomic_section_depth;

void __VERIFIER_atomic_begin(void) {
  if (atomic_section_depth++ == 0) fenceline_acquire(&atomic_section_lock);
}

void __VERIFIER_atomic_end(void) {
  if (atomic_section_depth == 0) fenceline_fail("ends an atomic section that it has not begun", NULL);
  if (--atomic_section_depth == 0) fenceline_release(&atomic_section_lock);
}

_Bool __VERIFIER_nondet_bool(void) { return fenceline_choose(); }

unsigned char __VERIFIER_nondet_uchar(void) {
  unsigned value = 0;
  for (int bit = 0; bit < CHAR_BIT; bit++) value = value * 2 + fenceline_choose();
  return value;
}

char __VERIFIER_nondet_char(void) { return (char)__VERIFIER_nondet_uchar(); }

/// A wider type has too many values to try. These are the ones at which programs most often act differently.
static long telling_value(const char* function, long largest) {
  fenceline_incomplete(function);
  for (long small = 0; small <= 3; small++) {
    if (!fenceline_choose()) return small;
  }
  if (!fenceline_choose()) return -1;
  return fenceline_choose() ? -largest - 1 : largest;
}

#define NONDET(name, type, largest) \
  type __VERIFIER_nondet_##name(void) { return (type)telling_value("__VERIFIER_nondet_" #name, largest); }
NONDET(short, short, SHRT_MAX)
NONDET(ushort, unsigned short, SHRT_MAX)
NONDET(int, int, INT_MAX)
NONDET(uint, unsigned, INT_MAX)
NONDET(unsigned, unsigned, INT_MAX)
NONDET(unsigned_int, unsigned, INT_MAX)
NONDET(long, long, LONG_MAX)
NONDET(ulong, unsigned long, LONG_MAX)
NONDET(longlong, long long, LONG_MAX)
NONDET(ulonglong, unsigned long long, LONG_MAX)
NONDET(size_t, size_t, LONG_MAX)
NONDET(float, float, LONG_MAX)
NONDET(double, double, LONG_MAX)
