#include <stdint.h>

#include "digest.h"

typedef unsigned __int128 u128;
typedef __int128 i128;

static const uint64_t edges[] = {
    0, 1, 0x7F, 0x8000, 0x80000001, 0xFEDCBA9876543210, 0x8000000000000000, UINT64_MAX};
enum { count = sizeof edges / sizeof *edges };

static void mix_wide(u128 value) { mix(value), mix(value >> 64); }

#define OPERATORS(Type, bits)                                                                \
  for (int i = 0; i < count; ++i) {                                                          \
    for (int j = 0; j < count; ++j) {                                                        \
      const Type a = (Type)((u128)edges[j] << 64 | opaque(edges[i]));                        \
      const Type b = (Type)((u128)edges[(i + j) % count] << 64 | opaque(edges[j]));          \
      const unsigned shift = (i * 19 + j) % bits;                                            \
      mix_wide((Type)(a + b)), mix_wide((Type)(a - b)), mix_wide((Type)(a * b));             \
      mix_wide((Type)(a & ~b)), mix_wide((Type)(a | b)), mix_wide((Type)(-a ^ b));           \
      mix_wide((Type)(a << shift)), mix_wide(a >> shift), mix_wide(a >> (bits - 3));         \
      mix((a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | !a << 5); \
      if (b != 0 && b != (Type)-1 && i == 5) mix_wide(a / b), mix_wide(a % b);               \
      Type result;                                                                           \
      mix(__builtin_add_overflow(a, b, &result)), mix_wide(result);                          \
      mix(__builtin_sub_overflow(a, b, &result)), mix_wide(result);                          \
      mix(__builtin_mul_overflow(a, b, &result)), mix_wide(result);                          \
    }                                                                                        \
  }                                                                                          \
  compare()

struct Fields {
  unsigned low : 3;
  int middle : 13;
  uint64_t high : 31;
} __attribute__((packed));

static void bits(uint64_t a, uint64_t b) {
  mix(__builtin_popcountl(a)), mix(__builtin_parity(a)), mix(__builtin_ffsl(a));
  if (a != 0) mix(__builtin_clzl(a)), mix(__builtin_ctzl(a));
  if ((uint32_t)a != 0) mix(__builtin_clz(a)), mix(__builtin_ctz(a));
  mix(__builtin_bswap16(a)), mix(__builtin_bswap32(a)), mix(__builtin_bswap64(a));
  mix(__builtin_bitreverse8(a)), mix(__builtin_bitreverse64(a));
  mix(__builtin_rotateleft8(a, b)), mix(__builtin_rotateleft64(a, b)), mix(__builtin_rotateright32(a, b));
  int mixed;
  mix(__builtin_mul_overflow(a, (int64_t)b, &mixed)), mix(mixed);
  struct Fields fields = {a, b, a >> 7};
  fields.middle -= 5;
  mix(fields.low), mix(fields.middle), mix(fields.high);
}

int main(void) {
  OPERATORS(int8_t, 8);
  OPERATORS(uint16_t, 16);
  OPERATORS(int32_t, 32);
  OPERATORS(uint32_t, 32);
  OPERATORS(int64_t, 64);
  OPERATORS(uint64_t, 64);
  OPERATORS(i128, 128);
  OPERATORS(u128, 128);
  for (int i = 0; i < count * count; ++i) bits(opaque(edges[i / count]), opaque(edges[i % count]));
  compare();
}
