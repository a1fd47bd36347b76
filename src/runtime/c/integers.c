// Integers: reading them from text, the arithmetic of <stdlib.h>, and the 128-bit division that compilers
// leave to a library.

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "services.h"

static int digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  const int letter = c | ('a' - 'A');
  return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : INT_MAX;
}

/// C17 7.22.1.4. C23 adds the prefix 0b.
static unsigned long read_integer(const char* text, char** end, int base, int is_signed, int is_c23) {
  if (base < 0 || base == 1 || base > 36) {
    errno = EINVAL;
    return 0;
  }
  const char* at = text;
  while (isspace(*at)) at++;
  const int is_negative = *at == '-';
  if (*at == '-' || *at == '+') at++;
  if (*at == '0') {
    const int letter = at[1] | ('a' - 'A');
    const int prefixed = letter == 'x' ? 16 : letter == 'b' && is_c23 ? 2 : 0;
    if (prefixed != 0 && (base == 0 || base == prefixed) && digit_value(at[2]) < prefixed) {
      base = prefixed;
      at += 2;
    }
  }
  if (base == 0) base = *at == '0' ? 8 : 10;

  const unsigned long limit = is_signed ? (unsigned long)LONG_MAX + is_negative : ULONG_MAX;
  const char* first_digit = at;
  unsigned long value = 0;
  int overflows = 0;
  for (int digit; (digit = digit_value(*at)) < base; at++) {
    overflows |= value > (limit - digit) / base;
    value = value * base + digit;
  }
  if (end) *end = (char*)(at == first_digit ? text : at);
  if (!overflows) return is_negative ? -value : value;
  errno = ERANGE;
  return limit;
}

// Newer headers rename these functions, so both symbols are spelled out.
#define INTEGER_READER(name, is_signed)                                                  \
  unsigned long fenceline_##name(const char* text, char** end, int base) __asm__(#name); \
  unsigned long fenceline_##name(const char* text, char** end, int base) {               \
    return read_integer(text, end, base, is_signed, 0);                                  \
  }                                                                                      \
  unsigned long __isoc23_##name(const char* text, char** end, int base) {                \
    return read_integer(text, end, base, is_signed, 1);                                  \
  }
INTEGER_READER(strtol, 1)
INTEGER_READER(strtoll, 1)
INTEGER_READER(strtoimax, 1)
INTEGER_READER(strtoul, 0)
INTEGER_READER(strtoull, 0)
INTEGER_READER(strtoumax, 0)

int atoi(const char* text) { return (int)fenceline_strtol(text, NULL, 10); }
long atol(const char* text) { return (long)fenceline_strtol(text, NULL, 10); }
long long atoll(const char* text) { return (long long)fenceline_strtol(text, NULL, 10); }

int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }
long long llabs(long long value) { return value < 0 ? -value : value; }
div_t div(int top, int bottom) { return (div_t){top / bottom, top % bottom}; }
ldiv_t ldiv(long top, long bottom) { return (ldiv_t){top / bottom, top % bottom}; }
lldiv_t lldiv(long long top, long long bottom) { return (lldiv_t){top / bottom, top % bottom}; }
int ffs(int bits) { return bits == 0 ? 0 : __builtin_ctz(bits) + 1; }
int ffsl(long bits) { return bits == 0 ? 0 : __builtin_ctzl(bits) + 1; }
int ffsll(long long bits) { return ffsl(bits); }

typedef unsigned __int128 wide_unsigned;

wide_unsigned __udivti3(wide_unsigned top, wide_unsigned bottom) {
  if (bottom == 0) fenceline_fail("divides by zero", NULL);
  if ((top | bottom) >> 64 == 0) return (unsigned long)top / (unsigned long)bottom;
  wide_unsigned quotient = 0;
  for (int shift = 127; shift >= 0; shift--) {
    quotient <<= 1;
    if (top >> shift >= bottom) {
      top -= bottom << shift;
      quotient |= 1;
    }
  }
  return quotient;
}

wide_unsigned __umodti3(wide_unsigned top, wide_unsigned bottom) {
  return top - __udivti3(top, bottom) * bottom;
}

static wide_unsigned wide_magnitude(__int128 value) {
  return value < 0 ? -(wide_unsigned)value : (wide_unsigned)value;
}

__int128 __divti3(__int128 top, __int128 bottom) {
  const wide_unsigned quotient = __udivti3(wide_magnitude(top), wide_magnitude(bottom));
  return (__int128)((top < 0) != (bottom < 0) ? -quotient : quotient);
}

__int128 __modti3(__int128 top, __int128 bottom) {
  const wide_unsigned remainder = __umodti3(wide_magnitude(top), wide_magnitude(bottom));
  return (__int128)(top < 0 ? -remainder : remainder);
}

// Conversions between those and floating point.

/// The upper 64 of its significant bits. The last also says if any below is set, which decides a tie.
static unsigned long leading_bits(wide_unsigned value, int* dropped) {
  *dropped = value >> 64 == 0 ? 0 : 64 - __builtin_clzl((unsigned long)(value >> 64));
  return (unsigned long)(value >> *dropped) | (value >> *dropped << *dropped != value);
}

#define WIDE_CONVERSIONS(Float, mode)                                          \
  Float __floatunti##mode(wide_unsigned value) {                               \
    int dropped;                                                               \
    const Float top = (Float)leading_bits(value, &dropped);                    \
    return dropped == 0 ? top : top * 2 * (Float)(1UL << (dropped - 1));       \
  }                                                                            \
  Float __floatti##mode(__int128 value) {                                      \
    const Float size = __floatunti##mode(wide_magnitude(value));               \
    return value < 0 ? -size : size;                                           \
  }                                                                            \
  wide_unsigned __fixuns##mode##ti(Float value) {                              \
    if (!(value >= 1)) return 0;                                               \
    if (value >= 0x1p128) return ~(wide_unsigned)0;                            \
    const unsigned long high = (unsigned long)(value / 0x1p64);                \
    return (wide_unsigned)high << 64 | (unsigned long)(value - high * 0x1p64); \
  }                                                                            \
  __int128 __fix##mode##ti(Float value) {                                      \
    const wide_unsigned least = (wide_unsigned)1 << 127;                       \
    const wide_unsigned size = __fixuns##mode##ti(value < 0 ? -value : value); \
    if (size >= least) return (__int128)(value < 0 ? least : least - 1);       \
    return value < 0 ? -(__int128)size : (__int128)size;                       \
  }
WIDE_CONVERSIONS(float, sf)
WIDE_CONVERSIONS(double, df)
