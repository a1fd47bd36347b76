// The parts of the C library that have nothing to do with threads. The first scenario also passes natively.
//
// expect cpp20 -D RUN=results: assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=lock_a_stream: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=share_a_date: race=yes
// expect cpp20 -D RUN=publish_with_test_and_set: race=yes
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
  assert(sin(two) == 0x1.d18f6ead1b446p-1 && cos(two * 500) == 0x1.1ff026793f1bbp-1);
  assert(tan(-two) == 0x1.17af62e0950f8p+1 && sin(M_PI_2 * two) == 0x1.1a62633145c07p-53);
  assert(floor(-two / 4) == -1 && ceil(two / 4) == 1 && round(two + 0.5) == 3 && rint(two + 0.5) == 2);
  assert(fmod(-7.5, two) == -1.5 && ldexp(two, -1075) == 0x1p-1074);
  volatile __int128 wide = -((__int128)1 << 100) - 5;
  assert(wide / 1024 == -((__int128)1 << 90) && wide % 1024 == -5);
}

static void calendar(void) {
  struct tm parts;
  char text[64];
  assert(strftime(text, sizeof text, "%F %r %A %j", gmtime_r(&(time_t){951831907}, &parts)) == 34);
  assert(strcmp(text, "2000-02-29 01:45:07 PM Tuesday 060") == 0 && strftime(text, 10, "%F", &parts) == 0);
  parts.tm_mon += 12;
  assert(timegm(&parts) == 951831907 + 366 * 86400 && parts.tm_mon == 2 && parts.tm_mday == 1);
  assert(strcmp(asctime(gmtime(&(time_t){-1})), "Wed Dec 31 23:59:59 1969\n") == 0);
}

static void processor(void) {
#ifdef __x86_64__
  volatile unsigned bits = 0x80000028;
  int index;
  __asm__("bsrl %1, %0" : "=r"(index) : "rm"(bits));
  assert(index == 31);
  __asm__("bsf %1, %0" : "=r"(index) : "r"(bits));
  assert(index == 3);
  __asm__("bsrl %1, %0" : "=r"(index) : "r"(0), "0"(-1));
  assert(index == -1);
  for (long value = 0; value < 3; value++) {
    long place;
    __asm__("bsfq %1, %0; jnz 1f; xorq %0, %0; subq $1, %0; 1: addq $1, %0"
            : "=a"(place)
            : "r"(value)
            : "cc");
    assert(place == value);
  }
  unsigned low, high;
  __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
  assert(((unsigned long)high << 32 | low) < __builtin_ia32_rdtsc());
#endif
}

void results(void) {
  formats();
  strings();
  heap();
  arithmetic();
  calendar();
  processor();
}

static void count_and_print(void) {
  const struct sched_param priority = {sched_get_priority_max(SCHED_FIFO)};
  pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority);
  flockfile(stdout);
  printf("%d\n", data++);
  funlockfile(stdout);
}

void lock_a_stream(void) { both(count_and_print, count_and_print); }

static void look_at_the_date(void) { localtime(&(time_t){0}); }

void share_a_date(void) { both(look_at_the_date, look_at_the_date); }

static int is_set;

static void write_and_set(void) {
  data = 1;
  __sync_lock_test_and_set(&is_set, 1);
}

static void read_if_set(void) {
  if (__atomic_load_n(&is_set, __ATOMIC_ACQUIRE)) assert(data == 1);
}

void publish_with_test_and_set(void) { both(write_and_set, read_if_set); }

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
