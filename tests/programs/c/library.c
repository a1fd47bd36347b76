// The parts of the C library that have nothing to do with threads. The first scenario also passes natively.
//
// expect cpp20 -D RUN=results: assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=use_after_realloc: memory_error=yes
// expect cpp20 -D RUN=print_freed_text: memory_error=yes
// expect cpp20 -D RUN=copy_past_the_end: memory_error=yes
// refuse cpp20 -D RUN=open_a_file: fopen

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "scenario.h"

#define FORMATS(expected, ...)                                                 \
  do {                                                                         \
    char text[64];                                                             \
    assert(snprintf(text, sizeof text, __VA_ARGS__) == (int)strlen(expected)); \
    assert(strcmp(text, expected) == 0);                                       \
  } while (0)

static void formats(void) {
  FORMATS("-12|  +7|0042|ff  |0X1F|017", "%d|%+4d|%04u|%-4x|%#X|%#o", -12, 7, 42U, 255, 31, 15);
  FORMATS("-9223372036854775808 -1 ab   c %", "%ld %hhd %.2s %*c %%", LONG_MIN, 255, "abc", 3, 'c');
  FORMATS("0.100000 2 0.12 1.00e+03 0.0001 1e+06 -inf", "%f %.0f %.2f %.2e %g %g %f", 0.1, 2.5, 0.125, 999.9,
          1e-4, 999999.5, -INFINITY);
  char small[3];
  assert(snprintf(small, sizeof small, "%d", 12345) == 5 && strcmp(small, "12") == 0);
}

static void strings(void) {
  char text[16] = "one,,two";
  char* rest;
  assert(strlen(text) == 8 && strstr(text, "tw") == text + 5 && strrchr(text, ',') == text + 4);
  assert(strcmp(strtok_r(text, ",", &rest), "one") == 0 && strcmp(strtok_r(NULL, ",", &rest), "two") == 0);
  assert(!strtok_r(NULL, ",", &rest));
  memmove(text + 1, text, 4);
  assert(strcmp(strcat(text, "!"), "oone!") == 0 && memcmp("a\xff", "a\x01", 2) > 0);
  assert(isalpha('q') && !isalpha('1') && isspace('\n') && ispunct('~') && !isprint(EOF) &&
         toupper('q') == 'Q');
  assert(strtol(" -0x1fz", &rest, 0) == -31 && *rest == 'z' && atoi("017") == 17);
  assert(strtol("9223372036854775808", NULL, 10) == LONG_MAX && errno == ERANGE);
}

static int ascending(const void* first, const void* second) {
  return *(const int*)first - *(const int*)second;
}

static void heap(void) {
  int* numbers = calloc(4, sizeof *numbers);
  numbers[0] = 9;
  numbers[2] = -4;
  numbers = realloc(numbers, 5 * sizeof *numbers);
  numbers[4] = 3;
  qsort(numbers, 5, sizeof *numbers, ascending);
  assert(numbers[0] == -4 && numbers[2] == 0 &&
         bsearch(&(int){3}, numbers, 5, sizeof *numbers, ascending) == numbers + 3);
  free(numbers);
  assert((size_t)aligned_alloc(256, 256) % 256 == 0);
}

static void arithmetic(void) {
  volatile double two = 2;
  assert(sqrt(two) == 0x1.6a09e667f3bcdp0 && pow(two, 10) == 1024 && pow(-two, -3) == -0.125);
  assert(log2(two * 4) == 3 && log10(two * 500) == 3 && exp(two / 2) == M_E && log(two) == M_LN2);
  assert(floor(-two / 4) == -1 && ceil(two / 4) == 1 && round(two + 0.5) == 3 && rint(two + 0.5) == 2);
  assert(fmod(-7.5, two) == -1.5 && ldexp(two, -1075) == 0x1p-1074);
  volatile __int128 wide = -((__int128)1 << 100) - 5;
  assert(wide / 1024 == -((__int128)1 << 90) && wide % 1024 == -5);
}

void results(void) {
  formats();
  strings();
  heap();
  arithmetic();
}

void use_after_realloc(void) {
  int* old = calloc(2, sizeof *old);
  free(realloc(old, sizeof *old));
  data = *old;
}

void print_freed_text(void) {
  char* text = strdup("gone");
  free(text);
  printf("%d %s\n", 1, text);
}

void copy_past_the_end(void) { strcpy(malloc(4), "four"); }

void open_a_file(void) { fopen("data", "r"); }
