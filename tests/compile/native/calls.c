#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "digest.h"

struct Pair {
  int first;
  double second;
};
struct Large {
  long words[12];
  char tail;
};
struct Node {
  const struct Node* next;
  const char* name;
  int (*action)(int);
};

static int twice(int n) { return 2 * n; }
int other_name(int) __attribute__((alias("twice")));
extern int absent(void) __attribute__((weak));

static const struct Node ring[2] = {{&ring[1], "first", twice}, {ring, "second" + 2, other_name}};
static _Thread_local struct Pair own = {7, 0.5};
static int order;

__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(150))) static void first(void) { order = order * 10 + 1; }

static struct Large changed(struct Large large, struct Pair pair) {
  large.words[pair.first] += pair.second;
  return large;
}

static void take(const char* kinds, va_list list) {
  for (; *kinds; ++kinds) {
    if (*kinds == 'i') mix(va_arg(list, int));
    if (*kinds == 'd') mix(va_arg(list, double));
    if (*kinds == 's') mix(strlen(va_arg(list, const char*)));
    if (*kinds == 'p') mix(va_arg(list, struct Pair).second);
    if (*kinds == 'L') mix(va_arg(list, struct Large).words[11]);
  }
}

static void variadic(const char* kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  take(kinds, list);
  take(kinds, copy);
  va_end(copy);
  va_end(list);
}

static int old_style();
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static void control(int n) {
  int lengths[n + 1];
  for (int i = 0; i <= n; ++i) lengths[i] = i * i;
  int a = 1, b = 2;
  if (n % 2) goto inside;
  while (n-- > 0) {
    const int kept = a;
    a = b, b = kept + lengths[n];
  inside:
    switch (a % 5) {
      case 0:
        continue;
      case 1:
        a += 3;
      case 4:
        b ^= a;
        break;
      default:
        mix(a);
    }
  }
  mix(a), mix(b);
}

int main(int count, char** words) {
  mix(count), mix(words[count] == 0), mix(order), mix(absent == 0);
  const struct Node* node = ring;
  for (int i = 0; i < 3; ++i, node = node->next) mix(node->action(node->name[1]));
  own.second += own.first;
  compare();

  struct Large large = {{[3] = 4, [11] = 9}, 'x'};
  mix(changed(large, own).words[7]), mix(large.words[7]), mix(changed(large, own).tail);
  memmove(large.words + 1, large.words, 11 * sizeof(long));
  memset(&large, opaque(0xA5), 19);
  for (int i = 0; i < 12; ++i) mix(large.words[i]);
  compare();

  variadic("");
  variadic("idspLiiiiiiidd", -1, 2.0, "three", own, large, 1, 2, 3, 4, 5, 6, 7, 8.0, 9.0);
  void (*const indirect)(const char*, ...) = variadic;
  indirect("di", 4.0, 5);
  mix(old_style('a', 3L)), mix(fibonacci(opaque(10)));
  compare();

  for (int n = 0; n < 9; ++n) control(opaque(n));
  int passed = opaque(6);
  __asm__ volatile("" : "+r"(passed) : : "memory");
  __asm__ volatile("# a comment\n\tnop" : "+m"(large.tail));
  mix(passed), mix(large.tail);
  compare();
}

static int old_style(letter, times)
char letter;
long times;
{ return letter * times; }
