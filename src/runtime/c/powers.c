// Powers, logarithms, sines and tangents. They are worked out in pairs of doubles, to about 100 bits, so that
// a result that a double can hold comes out exactly, and nearly every other is correctly rounded.

#include <math.h>

#include "services.h"

/// The sum of the two, where `low` is below the last place of `high`.
struct pair {
  double high;
  double low;
};

static const struct pair log_of_two = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

static struct pair pair_of(double value) { return (struct pair){value, 0}; }

/// Knuth's exact sum.
static struct pair exact_sum(double first, double second) {
  const double sum = first + second;
  const double part = sum - first;
  return (struct pair){sum, (first - (sum - part)) + (second - part)};
}

static struct pair pair_sum(struct pair first, struct pair second) {
  const struct pair sum = exact_sum(first.high, second.high);
  return exact_sum(sum.high, sum.low + first.low + second.low);
}

/// The upper 26 bits, so that products of halves are exact (Dekker).
static double upper_half(double value) {
  const double scaled = value * (0x1p27 + 1);
  return scaled - (scaled - value);
}

static struct pair pair_product(struct pair first, struct pair second) {
  const double product = first.high * second.high;
  const double first_upper = upper_half(first.high);
  const double second_upper = upper_half(second.high);
  const double first_lower = first.high - first_upper;
  const double second_lower = second.high - second_upper;
  const double error = first_upper * second_upper - product + first_upper * second_lower +
                       first_lower * second_upper + first_lower * second_lower;
  return exact_sum(product, error + (first.high * second.low + first.low * second.high));
}

static struct pair pair_quotient(struct pair top, struct pair bottom) {
  const double guess = top.high / bottom.high;
  return exact_sum(guess, pair_sum(top, pair_product(bottom, pair_of(-guess))).high / bottom.high);
}

/// Of a finite number above 0, by log m = 2 atanh((m - 1) / (m + 1)).
static struct pair pair_log(double value) {
  int exponent;
  double fraction = frexp(value, &exponent);
  if (fraction < M_SQRT1_2) {
    fraction *= 2;
    exponent--;
  }
  const struct pair ratio = pair_quotient(exact_sum(fraction, -1), exact_sum(fraction, 1));
  const struct pair square = pair_product(ratio, ratio);
  struct pair series = pair_of(0);
  for (int odd = 39; odd > 0; odd -= 2)
    series = pair_sum(pair_product(series, square), pair_quotient(pair_of(2), pair_of(odd)));
  return pair_sum(pair_product(series, ratio), pair_product(log_of_two, pair_of(exponent)));
}

/// e to the power of the product, by Taylor's series once the multiples of log 2 are taken out.
static double exp_of_product(struct pair first, double second) {
  const double rough = first.high * second;
  if (rough != rough) return rough;
  if (fabs(rough) > 800) return rough > 0 ? INFINITY : 0;
  const double twos = rint(rough / log_of_two.high);
  const struct pair rest =
      pair_sum(pair_product(first, pair_of(second)), pair_product(log_of_two, pair_of(-twos)));
  struct pair series = pair_of(1);
  for (int term = 22; term > 0; term--)
    series = pair_sum(pair_of(1), pair_quotient(pair_product(series, rest), pair_of(term)));
  return ldexp(series.high, (int)twos);
}

static double log_over(double value, struct pair log_of_base) {
  if (value < 0) return NAN;
  if (value == 0) return -INFINITY;
  return value - value != 0 ? value : pair_quotient(pair_log(value), log_of_base).high;
}

double exp(double value) { return exp_of_product(pair_of(1), value); }
double exp2(double value) { return exp_of_product(log_of_two, value); }
double log(double value) { return log_over(value, pair_of(1)); }
double log2(double value) { return log_over(value, log_of_two); }
double log10(double value) { return log_over(value, pair_log(10)); }

/// The special cases are those of C17 F.10.4.4.
double pow(double base, double exponent) {
  if (exponent == 0 || base == 1) return 1;
  if (base != base || exponent != exponent) return NAN;
  const double size = fabs(base);
  const int is_extreme = size == 0 || size == INFINITY;
  if (base < 0 && !is_extreme && trunc(exponent) != exponent) return NAN;
  double result = 1;
  if (is_extreme) {
    result = (size == 0) == (exponent < 0) ? INFINITY : 0;
  } else if (size != 1) {
    result = exp_of_product(pair_log(size), exponent);
  }
  return fabs(fmod(exponent, 2)) == 1 ? copysign(result, base) : result;
}

/// The sine of the angle plus so many right angles, by Taylor's series once the right angles are taken out.
static struct pair pair_sine(double angle, long right_angles) {
  static const double right_angle[] = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
  if (angle - angle != 0) return pair_of(NAN);
  if (fabs(angle) > 0x1p40) fenceline_refuse("the sine of an angle above 2^40 is not supported", NULL);
  const double turns = rint(angle / right_angle[0]);
  struct pair rest = pair_of(angle);
  for (int part = 0; part < 3; part++)
    rest = pair_sum(rest, pair_product(pair_of(right_angle[part]), pair_of(-turns)));
  right_angles += (long)turns;
  const int is_cosine = right_angles % 2 != 0;
  const struct pair square = pair_product(rest, rest);
  struct pair series = pair_of(1);
  for (int power = 27 - is_cosine; power > 1; power -= 2)
    series = pair_sum(pair_of(1), pair_quotient(pair_product(series, square), pair_of(power * (1 - power))));
  return pair_product(pair_product(series, is_cosine ? pair_of(1) : rest),
                      pair_of(right_angles & 2 ? -1 : 1));
}

double sin(double angle) { return angle == 0 ? angle : pair_sine(angle, 0).high; }
double cos(double angle) { return pair_sine(angle, 1).high; }
double tan(double angle) {
  return angle == 0 ? angle : pair_quotient(pair_sine(angle, 0), pair_sine(angle, 1)).high;
}

double __powidf2(double base, int exponent) { return pow(base, exponent); }
float __powisf2(float base, int exponent) { return (float)pow(base, exponent); }
float expf(float value) { return (float)exp(value); }
float exp2f(float value) { return (float)exp2(value); }
float logf(float value) { return (float)log(value); }
float log2f(float value) { return (float)log2(value); }
float log10f(float value) { return (float)log10(value); }
float powf(float base, float exponent) { return (float)pow(base, exponent); }
float sinf(float angle) { return (float)sin(angle); }
float cosf(float angle) { return (float)cos(angle); }
float tanf(float angle) { return (float)tan(angle); }
