// The start of the program, and the ways in which it ends.

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "services.h"

typedef void (*program_constructor)(int, char**, char**);
typedef void (*program_destructor)(void);

// The loader makes these two. Each ends with a null.
extern const program_constructor fenceline_constructors[];
extern const program_destructor fenceline_destructors[];
int main(int count, char** arguments, char** environment);

/// Only CUDA's part has it.
__attribute__((weak)) void fenceline_check_end(int status);

void* __dso_handle;

/// One list for the whole process would be a lock that unrelated threads share. So each thread has a list of
/// those handlers that it knows of, latest first, and passes it on at a start or a join. Nodes never change,
/// and lists share their tails.
struct fenceline_exit_handler {
  void (*routine)(void*);
  void* argument;
  unsigned long serial;
  const struct fenceline_exit_handler* next;
};
typedef const struct fenceline_exit_handler* exit_handler_list;

static _Thread_local exit_handler_list exit_handlers;
/// For handlers that are added once there are threads. Coherence makes it agree with happens-before, as
/// [basic.start.term] asks, and it orders nothing.
static unsigned long next_shared_serial = 1UL << 32;
static int is_exit_claimed;

static exit_handler_list with_handler(void (*routine)(void*), void* argument, unsigned long serial,
                                      exit_handler_list rest) {
  struct fenceline_exit_handler* handler = fenceline_allocate(sizeof *handler, 0);
  handler->routine = routine;
  handler->argument = argument;
  handler->serial = serial;
  handler->next = rest;
  return handler;
}

static exit_handler_list merge_handlers(exit_handler_list first, exit_handler_list second) {
  if (first == second || !second) return first;
  if (!first) return second;
  if (first->serial < second->serial) return merge_handlers(second, first);
  const exit_handler_list rest =
      merge_handlers(first->next, first->serial == second->serial ? second->next : second);
  return rest == first->next ? first : with_handler(first->routine, first->argument, first->serial, rest);
}

exit_handler_list fenceline_exit_handlers(void) { return exit_handlers; }

void fenceline_adopt_exit_handlers(exit_handler_list handlers) {
  exit_handlers = merge_handlers(exit_handlers, handlers);
}

int __cxa_atexit(void (*routine)(void*), void* argument, void* library) {
  unsigned long serial = exit_handlers ? exit_handlers->serial + 1 : 0;
  if (!fenceline_is_alone()) serial = __atomic_fetch_add(&next_shared_serial, 1, __ATOMIC_RELAXED);
  exit_handlers = with_handler(routine, argument, serial, exit_handlers);
  return 0;
}

static void call_without_argument(void* routine) { ((void (*)(void))routine)(); }

int atexit(void (*routine)(void)) { return __cxa_atexit(call_without_argument, (void*)routine, NULL); }

static int has_serial(exit_handler_list handlers, unsigned long serial) {
  while (handlers && handlers->serial != serial) handlers = handlers->next;
  return handlers != NULL;
}

/// A handler may add others, or join a thread that knows of more. So those that have run stay in the list,
/// and are noted in a second one.
static void run_exit_handlers(void) {
  exit_handler_list done = NULL;
  exit_handler_list known = exit_handlers;
  int has_changed = 0;
  for (exit_handler_list next = known; next;) {
    const exit_handler_list handler = next;
    next = handler->next;
    if (has_changed && has_serial(done, handler->serial)) continue;
    done = with_handler(NULL, NULL, handler->serial, done);
    handler->routine(handler->argument);
    if (exit_handlers != known) {
      next = known = exit_handlers;
      has_changed = 1;
    }
  }
}

static void clean_up_process(void) {
  fenceline_destroy_thread_locals();
  if (!exit_handlers && !fenceline_destructors[0]) return;
  // Another thread may call `exit` while the first returns from `main`.
  if (!fenceline_is_alone() && __atomic_exchange_n(&is_exit_claimed, 1, __ATOMIC_RELAXED)) return;
  run_exit_handlers();
  for (const program_destructor* destructor = fenceline_destructors; *destructor; destructor++)
    (*destructor)();
}

/// Many tests say by their exit status that they have failed, as do test frameworks. The loader adds a call
/// of this where `main` returns.
void fenceline_check_status(int status) {
  if (status == 0) return;
  if (fenceline_check_end) fenceline_check_end(status);
  char text[12] = {0};
  char* first = text + sizeof text - 1;
  for (long rest = labs(status); rest != 0; rest /= 10) *--first = (char)('0' + rest % 10);
  if (status < 0) *--first = '-';
  fenceline_fail("ends the program with the exit status ", first);
}

void fenceline_main(void) {
  static char name[] = "program";
  static char* arguments[] = {name, NULL};
  char** environment = arguments + 1;
  for (const program_constructor* constructor = fenceline_constructors; *constructor; constructor++)
    (*constructor)(1, arguments, environment);
  const int status = main(1, arguments, environment);
  if (fenceline_check_end) fenceline_check_end(status);
  clean_up_process();
}

void exit(int status) {
  if (fenceline_check_end) fenceline_check_end(status);
  clean_up_process();
  _Exit(status);
}

void _Exit(int status) {
  fenceline_check_status(status);
  fenceline_exit();
}

void _exit(int status) { _Exit(status); }
/// `at_quick_exit` is refused, so there is nothing to run.
void quick_exit(int status) { _Exit(status); }

void abort(void) { fenceline_fail("calls abort", NULL); }

void __assert_fail(const char* condition, const char* file, unsigned line, const char* function) {
  char text[256];
  size_t length = 0;
  for (; condition[length] && length < sizeof text - 2; length++) text[length] = condition[length];
  text[length] = ')';
  text[length + 1] = 0;
  fenceline_fail("fails assert(", text);
}

void __assert(const char* condition, const char* file, int line) {
  __assert_fail(condition, file, line, NULL);
}
