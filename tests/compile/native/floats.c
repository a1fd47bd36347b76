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

int main(void) {
  OPERATORS(float);
  OPERATORS(double);
  static long double kept = 2.5L;
  const long double copy = -kept;
  uint16_t top;
  memcpy(&top, (const char*)&copy + 8, sizeof top);
  mix(top);
  compare();
}
