// The lives of threads. A start and a join are messages, so the records below are plain memory.

#include <errno.h>
#include <pthread.h>

#include "services.h"

enum thread_claim { unclaimed_thread, joined_thread, detached_thread };

/// What goes to a thread when it starts, and comes from it when it ends.
struct thread_record {
  void* (*routine)(void*);
  void* argument;
  long time;
  const struct fenceline_exit_handler* exit_handlers;
};

static struct thread_record thread_records[fenceline_most_threads];
/// Two joins of one thread that nothing orders are a race on this, and a report shows its name.
static long joined_or_detached[fenceline_most_threads];
static _Thread_local int has_company;

int fenceline_is_alone(void) { return !has_company; }

static void hand_over(struct thread_record* record) {
  record->time = fenceline_time_to_pass_on();
  record->exit_handlers = fenceline_exit_handlers();
}

static void take_over(const struct thread_record* record) {
  fenceline_reach_time(record->time);
  fenceline_adopt_exit_handlers(record->exit_handlers);
}

unsigned long fenceline_reserve_thread(void) { return fenceline_new_thread() + 1; }

void fenceline_start_thread(unsigned long handle, void* (*routine)(void*), void* argument) {
  struct thread_record* record = &thread_records[handle - 1];
  record->routine = routine;
  record->argument = argument;
  hand_over(record);
  has_company = 1;
  fenceline_send((int)handle - 1, fenceline_start_box, NULL);
}

void fenceline_thread_main(int thread) {
  fenceline_receive(thread, fenceline_start_box);
  const struct thread_record* record = &thread_records[thread];
  has_company = 1;
  take_over(record);
  fenceline_finish_thread(record->routine(record->argument));
}

void fenceline_finish_thread(void* result) {
  fenceline_destroy_thread_locals();
  fenceline_destroy_keyed_values();
  fenceline_run_thread_end_handlers();
  const int thread = fenceline_thread();
  hand_over(&thread_records[thread]);
  fenceline_send(thread, fenceline_end_box, result);
  fenceline_end_thread();
}

struct thread_attributes {
  int detach_state;
  size_t stack_size;
};

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) {
  const pthread_t thread = fenceline_reserve_thread();
  if (attributes && ((const struct thread_attributes*)attributes)->detach_state == PTHREAD_CREATE_DETACHED)
    joined_or_detached[thread - 1] = detached_thread;
  fenceline_start_thread(thread, routine, argument);
  // POSIX does not promise that the new thread sees this (the rationale of pthread_create).
  *handle = thread;
  return 0;
}

static void claim_thread(pthread_t thread, enum thread_claim claim) {
  const char* action = claim == joined_thread ? "joins" : "detaches";
  if (thread == 0 || thread > fenceline_most_threads) fenceline_fail(action, " a thread that does not exist");
  long* earlier = &joined_or_detached[thread - 1];
  if (*earlier == joined_thread) fenceline_fail(action, " a thread that has been joined");
  if (*earlier == detached_thread) fenceline_fail(action, " a thread that is detached");
  *earlier = claim;
}

int pthread_join(pthread_t thread, void** result) {
  if (thread == pthread_self()) return EDEADLK;
  claim_thread(thread, joined_thread);
  void* message = fenceline_receive((int)thread - 1, fenceline_end_box);
  take_over(&thread_records[thread - 1]);
  if (result) *result = message;
  return 0;
}

int pthread_detach(pthread_t thread) {
  claim_thread(thread, detached_thread);
  return 0;
}

pthread_t pthread_self(void) { return fenceline_thread() + 1; }

int pthread_equal(pthread_t first, pthread_t second) { return first == second; }

/// include/pthread.h keeps one of these in the block of each `pthread_cleanup_push`.
struct cleanup_handler {
  void (*routine)(void*);
  void* argument;
  struct cleanup_handler* outer;
};
static _Thread_local struct cleanup_handler* innermost_cleanup;

void fenceline_push_cleanup(void* room, void (*routine)(void*), void* argument) {
  struct cleanup_handler* handler = room;
  handler->routine = routine;
  handler->argument = argument;
  handler->outer = innermost_cleanup;
  innermost_cleanup = handler;
}

void fenceline_pop_cleanup(int runs) {
  const struct cleanup_handler* handler = innermost_cleanup;
  innermost_cleanup = handler->outer;
  if (runs) handler->routine(handler->argument);
}

void pthread_exit(void* result) {
  while (innermost_cleanup) fenceline_pop_cleanup(1);
  fenceline_unwind_thread(result);
}

int pthread_attr_init(pthread_attr_t* handle) {
  struct thread_attributes* attributes = (struct thread_attributes*)handle;
  attributes->detach_state = PTHREAD_CREATE_JOINABLE;
  attributes->stack_size = 8 << 20;
  return 0;
}

int pthread_attr_setdetachstate(pthread_attr_t* attributes, int state) {
  if (state != PTHREAD_CREATE_JOINABLE && state != PTHREAD_CREATE_DETACHED) return EINVAL;
  ((struct thread_attributes*)attributes)->detach_state = state;
  return 0;
}

int pthread_attr_getdetachstate(const pthread_attr_t* attributes, int* state) {
  *state = ((const struct thread_attributes*)attributes)->detach_state;
  return 0;
}

int pthread_attr_setstacksize(pthread_attr_t* attributes, size_t size) {
  ((struct thread_attributes*)attributes)->stack_size = size;
  return 0;
}

int pthread_attr_getstacksize(const pthread_attr_t* attributes, size_t* size) {
  *size = ((const struct thread_attributes*)attributes)->stack_size;
  return 0;
}

/// A stack is no single range of addresses here. Rust's start-up asks, and does without.
int pthread_getattr_np(pthread_t thread, pthread_attr_t* attributes) { return ENOSYS; }

// None of these can change what a program may do.
int pthread_attr_destroy(pthread_attr_t* attributes) { return 0; }
int pthread_attr_setguardsize(pthread_attr_t* attributes, size_t size) { return 0; }
int pthread_attr_setscope(pthread_attr_t* attributes, int scope) { return 0; }
int pthread_attr_setaffinity_np(pthread_attr_t* attributes, size_t size, const cpu_set_t* set) { return 0; }
int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t* set) { return 0; }
int pthread_attr_setinheritsched(pthread_attr_t* attributes, int inherits) { return 0; }
int pthread_attr_setschedpolicy(pthread_attr_t* attributes, int policy) { return 0; }
int pthread_attr_setschedparam(pthread_attr_t* attributes, const struct sched_param* priority) { return 0; }
int pthread_setschedparam(pthread_t thread, int policy, const struct sched_param* priority) { return 0; }
int pthread_setschedprio(pthread_t thread, int priority) { return 0; }
int pthread_setname_np(pthread_t thread, const char* name) { return 0; }
int pthread_setcancelstate(int state, int* old) {
  static _Thread_local int current = PTHREAD_CANCEL_ENABLE;
  if (old) *old = current;
  current = state;
  return 0;
}
void pthread_testcancel(void) {}
int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) { return 0; }
