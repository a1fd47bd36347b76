#include "digest.h"

#include <assert.h>
#include <stdio.h>

static unsigned long digest;

void mix(unsigned long value) { digest = (digest ^ digest >> 29 ^ value) * 0x9E3779B97F4A7C15 + 1; }

unsigned long opaque(unsigned long value) { return value; }

#ifdef EXPECTED
static const unsigned long expected[] = {EXPECTED};
static unsigned compared;

void compare(void) { assert(digest == expected[compared++]); }

__attribute__((destructor)) static void finish(void) {
  assert(compared == sizeof expected / sizeof *expected);
}
#else
void compare(void) { printf("%luUL,", digest); }
#endif
