// Throwing and catching, as in the Itanium C++ ABI (chapter 2 of its part on exceptions). The machine unwinds
// to each landing pad in turn, and the pad asks here what is in flight and whether a clause takes it.
//
// There is no search for a handler beforehand, so the stack is unwound even for an exception that nothing
// catches, which [except.handle] allows.

#include <string.h>

#include "services.h"

/// It stands before the thrown object, and keeps that aligned.
struct __attribute__((aligned(16))) exception_header {
  const void* type;
  void (*destructor)(void*);
  /// Throws and `exception_ptr`s. While there has been no `exception_ptr`, one thread has it, and this is
  /// unused.
  int references;
  int is_shared;
};

/// One throw. Several threads may throw the same object at once, so this is apart from it.
struct flight {
  /// Null if the thread is being unwound by `pthread_exit`.
  void* object;
  /// What the handler gets; or the result of the thread.
  void* adjusted;
  /// The handlers that have begun and not ended.
  int handlers;
  /// The times that it has been thrown and not yet caught.
  int throws;
  struct flight* caught_before;
};

static _Thread_local struct flight* in_flight;
static _Thread_local struct flight* last_caught;
static _Thread_local int uncaught_count;

static struct exception_header* header_of(void* object) { return (struct exception_header*)object - 1; }

void* __cxa_allocate_exception(size_t size) {
  struct exception_header* header = fenceline_allocate(sizeof *header + size, 0);
  return header + 1;
}

void __cxa_free_exception(void* object) { fenceline_free(header_of(object)); }

void* __cxa_init_primary_exception(void* object, const void* type, void (*destructor)(void*)) {
  struct exception_header* header = header_of(object);
  header->type = type;
  header->destructor = destructor;
  header->references = 0;
  header->is_shared = 1;
  return header;
}

const void* fenceline_exception_type(void* object) { return header_of(object)->type; }

void fenceline_retain_exception(void* object) {
  struct exception_header* header = header_of(object);
  if (header->is_shared) {
    __atomic_fetch_add(&header->references, 1, __ATOMIC_RELAXED);
  } else {
    header->references = 2;
    header->is_shared = 1;
  }
}

void fenceline_release_exception(void* object) {
  struct exception_header* header = header_of(object);
  if (header->is_shared) {
    if (__atomic_fetch_sub(&header->references, 1, __ATOMIC_RELEASE) != 1) return;
    // Only the thread that destroys it is ordered after the other owners.
    (void)__atomic_load_n(&header->references, __ATOMIC_ACQUIRE);
  }
  if (header->destructor) header->destructor(object);
  fenceline_free(header);
}

/// The `type_info` of `std::exception`. It is null in a program that has no use for that class.
extern const char _ZTISt9exception __attribute__((weak));

/// Adds to the reason what the exception says of itself, if it is a `std::exception`.
__attribute__((noreturn)) static void fail_with_exception(const char* reason, void* object) {
  char text[256] = "";
  if (&_ZTISt9exception &&
      fenceline_handler_matches(&_ZTISt9exception, fenceline_exception_type(object), &object)) {
    // `what` follows the two destructors in the virtual table.
    typedef const char* (*method)(void*);
    strncat(strcpy(text, ": "), (*(const method**)object)[2](object), sizeof text - 3);
  }
  fenceline_fail(reason, text);
}

__attribute__((noreturn)) void _Unwind_Resume(struct flight* flight) {
  in_flight = flight;
  fenceline_unwind();
  if (!flight->object) fenceline_finish_thread(flight->adjusted);
  fail_with_exception("throws an exception that nothing catches", flight->object);
}

__attribute__((noreturn)) static void launch(struct flight* flight) {
  flight->throws++;
  if (flight->object) {
    uncaught_count++;
    fenceline_note_throw(1);
  }
  _Unwind_Resume(flight);
}

__attribute__((noreturn)) static void launch_new(void* object, void* adjusted) {
  struct flight* flight = fenceline_allocate(sizeof *flight, 1);
  flight->object = object;
  flight->adjusted = adjusted;
  launch(flight);
}

void __cxa_throw(void* object, const void* type, void (*destructor)(void*)) {
  __cxa_init_primary_exception(object, type, destructor);
  header_of(object)->is_shared = 0;
  launch_new(object, object);
}

void fenceline_throw_again(void* object) {
  fenceline_retain_exception(object);
  launch_new(object, object);
}

void fenceline_unwind_thread(void* result) { launch_new(NULL, result); }

void __cxa_rethrow(void) {
  if (!last_caught) fenceline_fail("rethrows when there is no exception", NULL);
  launch(last_caught);
}

void* fenceline_exception(void) { return in_flight; }

/// The type is null for `catch (...)`.
int fenceline_catches(const void* type) {
  struct flight* flight = in_flight;
  void* object = flight->object;
  if (!object) return !type;
  if (type && !fenceline_handler_matches(type, fenceline_exception_type(object), &object)) return 0;
  flight->adjusted = object;
  return 1;
}

void* __cxa_get_exception_ptr(struct flight* flight) { return flight->adjusted; }

void* __cxa_begin_catch(struct flight* flight) {
  in_flight = NULL;
  flight->throws--;
  if (flight->object) uncaught_count--;
  if (flight->handlers++ == 0) {
    flight->caught_before = last_caught;
    last_caught = flight;
  }
  return flight->adjusted;
}

void __cxa_end_catch(void) {
  struct flight* flight = last_caught;
  if (--flight->handlers > 0) return;
  last_caught = flight->caught_before;
  if (flight->throws > 0) return;
  if (!flight->object) fenceline_fail("catches the unwinding of pthread_exit, and does not rethrow it", NULL);
  // Not before now, since a `noexcept` function begins to catch on its way to `std::terminate`.
  fenceline_note_throw(0);
  fenceline_release_exception(flight->object);
  fenceline_free(flight);
}

void* fenceline_current_exception(void) { return last_caught ? last_caught->object : NULL; }

int fenceline_uncaught_exceptions(void) { return uncaught_count; }

void fenceline_terminate(void) {
  if (!fenceline_current_exception()) fenceline_fail("calls std::terminate", NULL);
  fail_with_exception("lets an exception reach std::terminate", fenceline_current_exception());
}

void __cxa_call_terminate(struct flight* flight) {
  if (flight) __cxa_begin_catch(flight);
  fenceline_terminate();
}

void __cxa_call_unexpected(struct flight* flight) {
  fenceline_fail("throws an exception that the function's specification does not allow", NULL);
}

void __cxa_pure_virtual(void) { fenceline_fail("calls a pure virtual function", NULL); }
void __cxa_deleted_virtual(void) { fenceline_fail("calls a deleted virtual function", NULL); }
