// What the parts of the runtime do for each other. The headers in include/ declare the few that they call
// themselves, since the user's files do not see this folder.

#ifndef FENCELINE_SERVICES_H
#define FENCELINE_SERVICES_H

#include <stdarg.h>
#include <stddef.h>
#include <time.h>

#include "primitives.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { fenceline_most_threads = 62 };

// clock.c

/// This thread's time, in nanoseconds.
long fenceline_read_clock(void);
/// For a thread that this one starts, or that joins it.
long fenceline_time_to_pass_on(void);
void fenceline_reach_time(long time);
void fenceline_pass_time(long duration);
/// It saturates, at 0 and at the largest `long`.
long fenceline_nanoseconds(const struct timespec* time);
int fenceline_is_valid_time(const struct timespec* time);
/// Makes the next few readings equal, so that a wait that wakes early finds its deadline ahead, and comes
/// round to wait again with nothing changed.
void fenceline_hold_clock(void);

// held_locks.c

enum fenceline_hold { fenceline_not_held, fenceline_held_alone, fenceline_held_shared };
enum fenceline_hold fenceline_hold_on(const volatile void* lock);
void fenceline_add_hold(const volatile void* lock, enum fenceline_hold hold);
/// Takes back the latest hold on the lock, if there is one, and says which it was.
enum fenceline_hold fenceline_drop_hold(const volatile void* lock);

// mutex.c

/// A bare lock in a word that is 0 when it is free.
void fenceline_acquire(int* word);
void fenceline_release(int* word);

// sleepers.c

/// For an address whose value the sleeper checks after it has enlisted: it then sees all that came before
/// any earlier `fenceline_notify`.
void fenceline_enlist(const volatile void* address);
void fenceline_sleep(const volatile void* address);
/// Ends a sleep that has a deadline. It says whether the thread had been woken.
int fenceline_withdraw(const volatile void* address);
/// Wakes any `most` of the sleepers, or all, and says how many.
int fenceline_notify(const volatile void* address, int most);
/// The same three for a condition variable. They order nothing.
void fenceline_enlist_relaxed(const volatile void* address);
void fenceline_sleep_relaxed(const volatile void* address);
void fenceline_notify_relaxed(const volatile void* address, int most);

// threads.c

/// The handle of a thread, as `pthread_self` gives it. 0 is that of none.
unsigned long fenceline_reserve_thread(void);
void fenceline_start_thread(unsigned long handle, void* (*routine)(void*), void* argument);
/// Whether no thread but the first has been started.
int fenceline_is_alone(void);
__attribute__((noreturn)) void fenceline_finish_thread(void* result);

// thread_storage.c

void fenceline_destroy_thread_locals(void);
void fenceline_destroy_keyed_values(void);
/// Runs after both, when a thread ends.
void fenceline_at_thread_end(void (*handler)(void*), void* argument);
void fenceline_run_thread_end_handlers(void);

// process.c

/// The exit handlers that this thread knows of; and learning of those that another knew of.
const struct fenceline_exit_handler* fenceline_exit_handlers(void);
void fenceline_adopt_exit_handlers(const struct fenceline_exit_handler* handlers);

// exceptions.c

/// Unwinds the whole stack, and then finishes the thread.
__attribute__((noreturn)) void fenceline_unwind_thread(void* result);
/// An exception is known by the address of the thrown object. The current one may be null.
void* fenceline_current_exception(void);
const void* fenceline_exception_type(void* object);
void fenceline_retain_exception(void* object);
void fenceline_release_exception(void* object);
__attribute__((noreturn)) void fenceline_throw_again(void* object);
int fenceline_uncaught_exceptions(void);
__attribute__((noreturn)) void fenceline_terminate(void);

// types.c

/// Whether a handler for one `std::type_info` takes an object of another. If so, `*object` becomes what the
/// handler gets.
int fenceline_handler_matches(const void* handler, const void* thrown, void** object);

// printing.c

/// Reads the bytes without using their values.
void fenceline_skim(const void* bytes, size_t size);

// format.c, format_float.c

/// Text that is counted in full, and kept as far as there is room.
struct fenceline_text {
  char* bytes;
  size_t room;
  size_t length;
};
void fenceline_append(struct fenceline_text* text, char byte);
/// Reads what `printf` would read, but converts no number. It returns the length of the rest.
int fenceline_skim_format(const char* format, va_list arguments);
/// A finite number that is not negative, by the conversion e, f or g, in either case.
void fenceline_format_float(struct fenceline_text* text, double value, char conversion, int precision,
                            int is_alternative);

#ifdef __cplusplus
}
#endif

#endif
