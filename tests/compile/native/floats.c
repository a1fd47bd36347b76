#include <math.h>
#include <stdint.h>
#include <string.h>

#include "digest.h"

static double edges[] = {0.0, -0.0, 1.5, -2.25, 1e-310, 3e9, 1e300, INFINITY, NAN};
enum { count = sizeof edges / sizeof *edges };

static void mix_float(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  mix(isnan(number) ? 1 : bits);
}

#define OPERATORS(Type)                                                                          \
  for (int i = 0; i < count * count; ++i) {                                                      \
    const Type a = edges[opaque(i / count)], b = edges[opaque(i % count)];                       \
    mix_float(a + b), mix_float(a - b), mix_float(a* b), mix_float(a / b), mix_float(-a);        \
    mix((a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5); \
    mix(isunordered(a, b)), mix(islessgreater(a, b)), mix(fpclassify(a)), mix(isnormal(a));      \
    mix_float(fabs(a)), mix_float(floor(a));                                                     \
    if (!isnan(b)) mix_float(copysign(a, b));                                                    \
    if (a != b) mix_float(fmax(a, b)), mix_float(fmin(a, b));                                    \
    if (fabs(a) < 100) mix((int8_t)a), mix((int64_t)a), mix((__int128)a >> 64);                  \
    if (a >= 0 && a < 4e9) mix((uint32_t)a), mix((uint64_t)a);                                   \
    const uint64_t whole = opaque(0x8123456789ABCDEF * i);                                       \
    mix_float((Type)whole), mix_float((Type)(int64_t)whole), mix_float((Type)(int8_t)whole);     \
    mix_float((Type)((__int128)whole << 20));                                                    \
  }                                                                                              \
  compare()

static long double extended_edges[] = {0.0L,
                                       -0.0L,
                                       1,
                                       -1,
                                       0.1L,
                                       -1e18L / 3,
                                       0x1.0000000000000802p0L,
                                       0x1p-64L,
                                       0x1.8p-1074L,
                                       0x1.ffffffffffffffp1023L,
                                       7e-4950L,
                                       1e-4931L,
                                       1e4932L,
                                       -INFINITY,
                                       NAN};
enum { extended_count = sizeof extended_edges / sizeof *extended_edges };

static void mix_extended(long double number) {
  uint64_t words[2] = {0};
  if (!isnan(number)) memcpy(words, &number, 10);
  mix(words[0]), mix(words[1]);
}

static void extended_operators(long double a, long double b) {
  mix_extended(a + b), mix_extended(a - b), mix_extended(a * b), mix_extended(a / b);
  mix((a < b) | (a <= b) << 1 | (a != b) << 2), mix(fpclassify(a)), mix(isnormal(a));
  mix_extended((double)a), mix_extended((float)(a * b));
  if (fabsl(a) < 1e18) mix((int64_t)a), mix_extended((int64_t)a), mix_extended((uint64_t)(int64_t)a);
}

int main(void) {
  OPERATORS(float);
  OPERATORS(double);
#ifdef __x86_64__
  for (int i = 0; i < extended_count * extended_count; ++i)
    extended_operators(extended_edges[opaque(i / extended_count)],
                       extended_edges[opaque(i % extended_count)]);
  compare();
#endif
}
