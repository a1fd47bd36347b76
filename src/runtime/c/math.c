// The functions of <math.h> whose results IEEE 754 fixes exactly. Rounding is always to nearest, and `errno`
// is left alone.

#include <math.h>

#include "services.h"

union double_bits {
  double value;
  unsigned long bits;
};

static const unsigned long sign_bit = 1UL << 63;
static const unsigned long hidden_bit = 1UL << 52;

static unsigned long bits_of(double value) { return (union double_bits){.value = value}.bits; }
static double from_bits(unsigned long bits) { return (union double_bits){.bits = bits}.value; }

double fabs(double value) { return from_bits(bits_of(value) & ~sign_bit); }
double copysign(double value, double sign) {
  return from_bits(bits_of(fabs(value)) | (bits_of(sign) & sign_bit));
}
double fmin(double first, double second) { return first < second || second != second ? first : second; }
double fmax(double first, double second) { return first > second || second != second ? first : second; }

// From 2^52 on, every double is a whole number.
double trunc(double value) { return fabs(value) < 0x1p52 ? copysign((double)(long)value, value) : value; }
double rint(double value) {
  return fabs(value) < 0x1p52 ? copysign(fabs(value) + 0x1p52 - 0x1p52, value) : value;
}
double nearbyint(double value) { return rint(value); }
double roundeven(double value) { return rint(value); }

double floor(double value) {
  const double whole = trunc(value);
  return whole > value ? whole - 1 : whole;
}

double ceil(double value) { return -floor(-value); }

double round(double value) {
  const double whole = trunc(value);
  return fabs(value - whole) >= 0.5 ? whole + copysign(1, value) : whole;
}

long lround(double value) { return (long)round(value); }
long long llround(double value) { return (long long)round(value); }
long lrint(double value) { return (long)rint(value); }
long long llrint(double value) { return (long long)rint(value); }

double modf(double value, double* whole) {
  *whole = trunc(value);
  return copysign(*whole == value ? 0 : value - *whole, value);
}

double frexp(double value, int* exponent) {
  *exponent = 0;
  if (value == 0 || value - value != 0) return value;
  const int is_tiny = fabs(value) < 0x1p-1022;
  const unsigned long bits = bits_of(is_tiny ? value * 0x1p64 : value);
  *exponent = (int)(bits >> 52 & 0x7ff) - 1022 - (is_tiny ? 64 : 0);
  return from_bits((bits & (sign_bit | (hidden_bit - 1))) | 1022 * hidden_bit);
}

static double power_of_two(long exponent) { return from_bits((exponent + 1023) * hidden_bit); }

double ldexp(double value, int exponent) {
  int own;
  const double fraction = frexp(value, &own);
  long total = (long)own + exponent;
  total = total > 1100 ? 1100 : total < -1100 ? -1100 : total;
  // The first product is exact, so there is one rounding.
  return fraction * power_of_two(total / 2) * power_of_two(total - total / 2);
}

double scalbn(double value, int exponent) { return ldexp(value, exponent); }

double fmod(double top, double bottom) {
  if (bottom == 0 || bottom != bottom || top - top != 0) return NAN;
  double rest = fabs(top);
  while (rest >= fabs(bottom)) {
    int rest_exponent;
    int bottom_exponent;
    frexp(rest, &rest_exponent);
    frexp(bottom, &bottom_exponent);
    const double multiple = ldexp(fabs(bottom), rest_exponent - bottom_exponent);
    rest -= multiple > rest ? multiple / 2 : multiple;
  }
  return copysign(rest, top);
}

/// Digit by digit, to one bit more than a double has. A root is never just halfway, so that bit decides the
/// rounding.
double sqrt(double value) {
  if (value < 0) return NAN;
  if (value == 0 || value - value != 0) return value;
  int exponent;
  unsigned long digits = (unsigned long)(frexp(value, &exponent) * 0x1p64);
  if (exponent % 2 != 0) {
    digits >>= 1;
    exponent++;
  }
  unsigned long root = 0;
  unsigned long rest = 0;
  for (int bit = 0; bit < 54; bit++, digits <<= 2) {
    rest = rest << 2 | digits >> 62;
    root <<= 1;
    if (rest > 2 * root) {
      rest -= 2 * root + 1;
      root++;
    }
  }
  const unsigned long rounded = (root + 1) / 2;
  return ldexp((double)rounded, exponent / 2 - 53);
}

// A double holds each of these results exactly, or for `sqrt` closely enough to round the same.
float fabsf(float value) { return (float)fabs(value); }
float truncf(float value) { return (float)trunc(value); }
float rintf(float value) { return (float)rint(value); }
float nearbyintf(float value) { return (float)rint(value); }
float roundevenf(float value) { return (float)rint(value); }
float floorf(float value) { return (float)floor(value); }
float ceilf(float value) { return (float)ceil(value); }
float roundf(float value) { return (float)round(value); }
float sqrtf(float value) { return (float)sqrt(value); }
long lroundf(float value) { return lround(value); }
long lrintf(float value) { return lrint(value); }
float copysignf(float value, float sign) { return (float)copysign(value, sign); }
float fminf(float first, float second) { return (float)fmin(first, second); }
float fmaxf(float first, float second) { return (float)fmax(first, second); }
float fmodf(float top, float bottom) { return (float)fmod(top, bottom); }
float frexpf(float value, int* exponent) { return (float)frexp(value, exponent); }
float ldexpf(float value, int exponent) { return (float)ldexp(value, exponent); }
