// What a thread owns until it ends: thread-locals with destructors, and the values of POSIX keys.

#include <pthread.h>

#include "services.h"

struct thread_handler {
  void (*routine)(void*);
  void* argument;
  struct thread_handler* next;
};

static _Thread_local struct thread_handler* local_destructors;
static _Thread_local struct thread_handler* end_handlers;

static void push_handler(struct thread_handler** list, void (*routine)(void*), void* argument) {
  struct thread_handler* handler = fenceline_allocate(sizeof *handler, 0);
  handler->routine = routine;
  handler->argument = argument;
  handler->next = *list;
  *list = handler;
}

/// A handler may add more.
static void run_handlers(struct thread_handler** list) {
  while (*list) {
    const struct thread_handler* handler = *list;
    *list = handler->next;
    handler->routine(handler->argument);
  }
}

int __cxa_thread_atexit_impl(void (*destructor)(void*), void* object, void* library) {
  push_handler(&local_destructors, destructor, object);
  return 0;
}

int __cxa_thread_atexit(void (*destructor)(void*), void* object, void* library) {
  return __cxa_thread_atexit_impl(destructor, object, library);
}

void fenceline_destroy_thread_locals(void) { run_handlers(&local_destructors); }

void fenceline_at_thread_end(void (*handler)(void*), void* argument) {
  push_handler(&end_handlers, handler, argument);
}

void fenceline_run_thread_end_handlers(void) { run_handlers(&end_handlers); }

// Each thread hands out keys from a range of its own, so that making one is no event. No key is 0.
enum {
  keys_per_thread = 128,
  key_limit = fenceline_most_threads * keys_per_thread + 1,
  destructor_rounds = 4
};

typedef void (*key_destructor)(void*);
static key_destructor key_destructors[key_limit];
static _Thread_local unsigned keys_made;

struct keyed_value {
  pthread_key_t key;
  void* value;
  struct keyed_value* next;
};
static _Thread_local struct keyed_value* keyed_values;

int pthread_key_create(pthread_key_t* key, key_destructor destructor) {
  if (keys_made == keys_per_thread) fenceline_refuse("a thread creates more than 128 keys", NULL);
  const pthread_key_t fresh = fenceline_thread() * keys_per_thread + ++keys_made;
  key_destructors[fresh] = destructor;
  *key = fresh;
  return 0;
}

static void check_key(pthread_key_t key) {
  if (key == 0 || key >= key_limit) fenceline_fail("uses a key that has not been created", NULL);
}

/// It may come while other threads end.
int pthread_key_delete(pthread_key_t key) {
  check_key(key);
  __atomic_store_n(&key_destructors[key], NULL, __ATOMIC_RELAXED);
  return 0;
}

static struct keyed_value* find_keyed_value(pthread_key_t key) {
  check_key(key);
  struct keyed_value* entry = keyed_values;
  while (entry && entry->key != key) entry = entry->next;
  return entry;
}

void* pthread_getspecific(pthread_key_t key) {
  const struct keyed_value* entry = find_keyed_value(key);
  return entry ? entry->value : NULL;
}

int pthread_setspecific(pthread_key_t key, const void* value) {
  struct keyed_value* entry = find_keyed_value(key);
  if (!entry) {
    entry = fenceline_allocate(sizeof *entry, 0);
    entry->key = key;
    entry->next = keyed_values;
    keyed_values = entry;
  }
  entry->value = (void*)value;
  return 0;
}

void fenceline_destroy_keyed_values(void) {
  for (int round = 0; keyed_values && round < destructor_rounds; round++) {
    for (struct keyed_value* entry = keyed_values; entry; entry = entry->next) {
      void* value = entry->value;
      if (!value) continue;
      const key_destructor destructor = __atomic_load_n(&key_destructors[entry->key], __ATOMIC_RELAXED);
      if (!destructor) continue;
      entry->value = NULL;
      destructor(value);
    }
  }
}
