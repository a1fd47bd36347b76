// The 80-bit `long double` of x86, which the machine lacks. The loader turns its operators into calls of
// these. A program meets it without asking: `0.5s` is one, and random real numbers are made with it.

#include <math.h>

#include "services.h"

#if __LDBL_MANT_DIG__ == 64

union extended_bits {
  long double value;
  struct {
    unsigned long digits;
    unsigned short top;
  };
};

/// A finite one is `digits` times 2 to the `power`.
struct extended {
  enum { extended_finite, extended_infinite, extended_nan } kind;
  int is_negative;
  int power;
  unsigned __int128 digits;
};

enum { extended_least_power = -16445, extended_top = 0x7FFF };

static int extended_width(unsigned __int128 digits) {
  if (digits >> 64) return 128 - __builtin_clzl((unsigned long)(digits >> 64));
  return digits == 0 ? 0 : 64 - __builtin_clzl((unsigned long)digits);
}

/// The last digit says whether any that is dropped is set.
static unsigned __int128 extended_shifted(unsigned __int128 digits, int count) {
  return count >= 128 ? digits != 0 : digits >> count | (digits >> count << count != digits);
}

/// To the nearest that has so many digits, or fewer at the least power. A tie goes to the even one.
static struct extended extended_rounded(struct extended x, int digits, int least_power) {
  int shift = extended_width(x.digits) - digits;
  if (shift < least_power - x.power) shift = least_power - x.power;
  const unsigned __int128 guarded =
      shift > 2 ? extended_shifted(x.digits, shift - 2) : x.digits << (2 - shift);
  x.digits = (guarded + 1 + (guarded >> 2 & 1)) >> 2;
  x.power += shift;
  if (x.digits >> digits) x.digits >>= 1, x.power++;
  return x;
}

/// Its digits are 0, or fill 64 bits.
static struct extended extended_of(long double value) {
  const union extended_bits bits = {value};
  const int biased = bits.top & extended_top;
  struct extended x = {extended_finite, bits.top >> 15, extended_least_power + (biased ? biased - 1 : 0),
                       bits.digits};
  if (biased == extended_top) x.kind = bits.digits << 1 ? extended_nan : extended_infinite;
  return x.digits == 0 ? x : extended_rounded(x, 64, 2 * extended_least_power);
}

static long double extended_value(struct extended x) {
  int biased = 0;
  if (x.kind == extended_finite && x.digits != 0) x = extended_rounded(x, 64, extended_least_power);
  if (x.digits >> 63) biased = x.power - extended_least_power + 1;
  if (x.kind != extended_finite || biased >= extended_top) {
    biased = extended_top;
    x.digits = (x.kind == extended_nan ? 3UL : 2UL) << 62;
  }
  return (union extended_bits){.digits = (unsigned long)x.digits, .top = x.is_negative << 15 | biased}.value;
}

static int extended_is_zero(struct extended x) { return x.kind == extended_finite && x.digits == 0; }

long double fenceline_extended_add(long double left, long double right) {
  const struct extended a = extended_of(left), b = extended_of(right);
  if (a.kind == extended_nan || extended_is_zero(b))
    return extended_is_zero(a) && !b.is_negative ? right : left;
  if (b.kind == extended_nan || extended_is_zero(a)) return right;
  if (a.kind == extended_infinite) return b.kind == a.kind && a.is_negative != b.is_negative ? NAN : left;
  if (b.kind == extended_infinite) return right;
  if (a.power < b.power || (a.power == b.power && a.digits < b.digits))
    return fenceline_extended_add(right, left);
  const unsigned __int128 greater = a.digits << 62,
                          lesser = extended_shifted(b.digits << 62, a.power - b.power);
  const unsigned __int128 sum = a.is_negative == b.is_negative ? greater + lesser : greater - lesser;
  return extended_value((struct extended){extended_finite, a.is_negative && sum != 0, a.power - 62, sum});
}

long double fenceline_extended_subtract(long double left, long double right) {
  return fenceline_extended_add(left, -right);
}

long double fenceline_extended_multiply(long double left, long double right) {
  const struct extended a = extended_of(left), b = extended_of(right);
  struct extended x = {a.kind > b.kind ? a.kind : b.kind, a.is_negative != b.is_negative, a.power + b.power,
                       a.digits * b.digits};
  if (x.kind == extended_infinite && x.digits == 0) x.kind = extended_nan;
  return extended_value(x);
}

long double fenceline_extended_divide(long double left, long double right) {
  const struct extended a = extended_of(left), b = extended_of(right);
  struct extended x = {extended_finite, a.is_negative != b.is_negative, a.power - b.power - 72, 0};
  if (a.kind + b.kind >= extended_nan || (extended_is_zero(a) && extended_is_zero(b))) return NAN;
  if (a.kind == extended_infinite || extended_is_zero(b)) {
    x.kind = extended_infinite;
  } else if (b.kind == extended_finite) {
    const unsigned __int128 quotient = (a.digits << 64) / b.digits;
    const unsigned __int128 rest = ((a.digits << 64) - quotient * b.digits) << 8;
    const unsigned __int128 more = rest / b.digits;
    x.digits = quotient << 8 | more | (more * b.digits != rest);
  }
  return extended_value(x);
}

/// A number that is in the same order as they are.
static __int128 extended_rank(long double value) {
  const union extended_bits bits = {value};
  const __int128 size = (__int128)(bits.top & extended_top) << 64 | bits.digits;
  return bits.top >> 15 ? -size : size;
}

static int extended_are_numbers(long double a, long double b) {
  return extended_of(a).kind != extended_nan && extended_of(b).kind != extended_nan;
}

int fenceline_extended_equal(long double a, long double b) {
  return extended_are_numbers(a, b) && extended_rank(a) == extended_rank(b);
}
int fenceline_extended_less(long double a, long double b) {
  return extended_are_numbers(a, b) && extended_rank(a) < extended_rank(b);
}

/// The bits of the nearest number of a narrower type.
static unsigned long extended_narrowed(long double value, int bits, int digits, int least_power) {
  const struct extended x = extended_rounded(extended_of(value), digits, least_power);
  const unsigned long unit = 1UL << (digits - 1), infinity = (1UL << (bits - 1)) - unit;
  const unsigned long steps = x.power - least_power;
  unsigned long size = x.kind == extended_nan ? infinity + unit / 2 : infinity;
  if (x.kind == extended_finite && steps + 1 < infinity / unit) size = steps * unit + (unsigned long)x.digits;
  return (unsigned long)x.is_negative << (bits - 1) | size;
}

// These give the bits of their results, which is all that the loader wants.
unsigned long __truncxfdf2(long double value) { return extended_narrowed(value, 64, 53, -1074); }
unsigned long __truncxfsf2(long double value) { return extended_narrowed(value, 32, 24, -149); }

long double __extenddfxf2(double value) {
  unsigned long bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const int biased = bits >> 52 & 0x7FF;
  const unsigned long fraction = bits << 12 >> 12;
  struct extended x = {extended_finite, bits >> 63, biased ? biased - 1075 : -1074,
                       fraction | (unsigned long)(biased != 0) << 52};
  if (biased == 0x7FF) x.kind = fraction ? extended_nan : extended_infinite;
  return extended_value(x);
}
long double __extendsfxf2(float value) { return __extenddfxf2(value); }

long double __floatuntixf(unsigned __int128 value) {
  return extended_value((struct extended){.digits = value});
}
long double __floattixf(__int128 value) {
  return value < 0 ? -__floatuntixf(-(unsigned __int128)value) : __floatuntixf(value);
}

unsigned __int128 __fixunsxfti(long double value) {
  const struct extended x = extended_of(value);
  const unsigned __int128 size = x.power <= -64 || x.power > 64 ? 0
                                 : x.power < 0                  ? x.digits >> -x.power
                                                                : x.digits << x.power;
  return x.is_negative ? -size : size;
}
__int128 __fixxfti(long double value) { return (__int128)__fixunsxfti(value); }

/// `std::generate_canonical` counts bits with it. It is only as precise as a `double`.
long double logl(long double value) { return log((double)value); }

#endif
