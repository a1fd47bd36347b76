// A double in decimal. All its digits are worked out, and then rounded to even, so the text is exact.

#include "services.h"

/// 0.d1d2d3... times 10 to the power `point`. Neither the first digit nor the last is 0.
struct decimal {
  /// A double has at most 767 significant digits.
  char digits[800];
  int count;
  int point;
};

enum { limb_base = 1000000000, most_limbs = 88 };

static int multiply_limbs(unsigned* limbs, int count, unsigned factor) {
  unsigned long carry = 0;
  for (int at = 0; at < count || carry != 0; at++) {
    if (at == count) limbs[count++] = 0;
    carry += (unsigned long)limbs[at] * factor;
    limbs[at] = carry % limb_base;
    carry /= limb_base;
  }
  return count;
}

static void drop_last_zeros(struct decimal* number) {
  while (number->count > 0 && number->digits[number->count - 1] == 0) number->count--;
}

static void to_decimal(double value, struct decimal* number) {
  number->count = 0;
  number->point = 1;
  if (value == 0) return;
  const union {
    double value;
    unsigned long bits;
  } parts = {value};
  const int biased = (int)(parts.bits >> 52);
  unsigned long mantissa = parts.bits % (1UL << 52) + (biased != 0 ? 1UL << 52 : 0);
  int exponent = (biased != 0 ? biased : 1) - 1075;
  for (; mantissa % 2 == 0; mantissa /= 2) exponent++;

  // Halving is multiplying by 5 and moving the point.
  unsigned limbs[most_limbs];
  limbs[0] = mantissa % limb_base;
  limbs[1] = mantissa / limb_base;
  int count = 2;
  for (int left = exponent < 0 ? -exponent : exponent; left > 0; left--)
    count = multiply_limbs(limbs, count, exponent < 0 ? 5 : 2);
  while (count-- > 0) {
    for (unsigned unit = limb_base / 10; unit != 0; unit /= 10) {
      const char digit = (char)(limbs[count] / unit % 10);
      if (digit != 0 || number->count != 0) number->digits[number->count++] = digit;
    }
  }
  number->point = number->count + (exponent < 0 ? exponent : 0);
  drop_last_zeros(number);
}

static int digit_at(const struct decimal* number, int at) {
  return at >= 0 && at < number->count ? number->digits[at] : 0;
}

static void round_decimal(struct decimal* number, int kept) {
  if (kept >= number->count) return;
  const int next = digit_at(number, kept);
  const int goes_up =
      next > 5 || (next == 5 && (kept + 1 < number->count || digit_at(number, kept - 1) % 2 != 0));
  number->count = kept < 0 ? 0 : kept;
  if (goes_up) {
    while (number->count > 0 && number->digits[number->count - 1] == 9) number->count--;
    if (number->count > 0) {
      number->digits[number->count - 1]++;
    } else {
      number->digits[number->count++] = 1;
      number->point++;
    }
  }
  drop_last_zeros(number);
}

static void append_digits(struct fenceline_text* text, const struct decimal* number, int point, int precision,
                          int keeps_point) {
  for (int at = point > 0 ? 0 : point - 1; at < point; at++)
    fenceline_append(text, (char)('0' + digit_at(number, at)));
  if (precision > 0 || keeps_point) fenceline_append(text, '.');
  for (int at = 0; at < precision; at++) fenceline_append(text, (char)('0' + digit_at(number, point + at)));
}

static void append_exponent(struct fenceline_text* text, char letter, int exponent) {
  fenceline_append(text, letter);
  fenceline_append(text, exponent < 0 ? '-' : '+');
  if (exponent < 0) exponent = -exponent;
  if (exponent >= 100) fenceline_append(text, (char)('0' + exponent / 100));
  fenceline_append(text, (char)('0' + exponent / 10 % 10));
  fenceline_append(text, (char)('0' + exponent % 10));
}

void fenceline_format_float(struct fenceline_text* text, double value, char conversion, int precision,
                            int is_alternative) {
  struct decimal number;
  to_decimal(value, &number);
  const int style = conversion | ('a' - 'A');
  int has_exponent = style == 'e';
  if (style == 'g') {
    const int significant = precision == 0 ? 1 : precision;
    round_decimal(&number, significant);
    has_exponent = number.point < -3 || number.point > significant;
    precision = (is_alternative ? significant : number.count) - (has_exponent ? 1 : number.point);
  } else {
    round_decimal(&number, precision + (has_exponent ? 1 : number.point));
  }
  append_digits(text, &number, has_exponent ? 1 : number.point, precision, is_alternative);
  if (has_exponent) append_exponent(text, conversion == style ? 'e' : 'E', number.point - 1);
}
