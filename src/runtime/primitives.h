// What the machine does for the runtime. All else that a program needs from outside is written over these,
// and over C's atomics.

#ifndef FENCELINE_PRIMITIVES_H
#define FENCELINE_PRIMITIVES_H

#ifdef __cplusplus
extern "C" {
#endif

// Ending a thread.

/// A failed assertion. The two texts are joined, and follow the thread's name: "calls abort". `detail` may
/// be null.
__attribute__((noreturn)) void fenceline_fail(const char* reason, const char* detail);
/// The same, for what counts as a memory error.
__attribute__((noreturn)) void fenceline_memory_error(const char* reason, const char* detail);
/// The program needs something that is not supported. The two texts are the message.
__attribute__((noreturn)) void fenceline_refuse(const char* reason, const char* detail);
/// This execution does not count as one that hangs, since it is not one of the program's, or another stands
/// for it.
__attribute__((noreturn)) void fenceline_discard(void);
/// The process ends. The other threads still run as far as they can, but none of them hangs.
__attribute__((noreturn)) void fenceline_exit(void);
/// Ends this thread, as a return from its first routine does.
__attribute__((noreturn)) void fenceline_end_thread(void);

// Choices.

/// 0 or 1. Both are tried.
int fenceline_choose(void);
/// The same, where 1 is something that may happen but need not: a wake-up for no reason, a timeout. A thread
/// that has had such a 1, and comes back here with its variables and all that it has written as they were,
/// is discarded: it might as well have stayed here.
int fenceline_by_chance(void);
/// Says that the thread has taken only some of the values that `what` can have, so no "no" is proved.
void fenceline_incomplete(const char* what);
/// The thread's last step is a read whose value makes it wait, and it could as well have made that read
/// later. So the read counts as an idle iteration. This may return, as if a loop went round.
void fenceline_wait_at_last_read(void);
/// The thread pauses for long enough that those which wait see what it has written.
void fenceline_note_sleep(void);

// Memory.

/// Aligned to 4096 bytes or more, and never reused. Its bytes are unset, unless `is_zeroed`.
void* fenceline_allocate(unsigned long size, int is_zeroed);
/// The pointer must be one that `fenceline_allocate` gave, and so not null.
void fenceline_free(void* pointer);
/// The same for `new` and `delete`, or their forms for arrays. An object must be freed in the way that
/// matches.
void* fenceline_new(unsigned long size, int is_array);
void fenceline_delete(void* pointer, int is_array);
/// Its address is null unless the program has its own `malloc`, `operator new` or one of their kin.
extern const char fenceline_replaced_allocator __attribute__((weak));
unsigned long fenceline_size_of(const void* pointer);
/// As `memmove` and `memset`, in one go. They return 0, having done nothing, if some of the bytes must be
/// accessed one word at a time.
int fenceline_try_copy(void* target, const void* source, unsigned long size);
int fenceline_try_fill(void* target, int byte, unsigned long size);
/// A word for the runtime's own atomic operations, of 8 bytes, that belongs to this address. It starts as 0,
/// and outlives the object.
unsigned long* fenceline_companion(const volatile void* address);
/// Once a thread that is not alone has watched an address in some execution, it is watched in all, from their
/// start. So the runtime can leave out what only a watcher would notice.
void fenceline_watch(const volatile void* address);
int fenceline_is_watched(const volatile void* address);

// Threads.

/// 0 for the first thread. All are below 62, and are the same in every execution.
int fenceline_thread(void);
/// The number of a thread that has yet to get its first message. Every thread but the first is in
/// `fenceline_thread_main` from the start, and must first of all receive from its start box.
int fenceline_new_thread(void);
/// Each thread has two boxes, each of which is sent to once. A send happens before the receive, which waits
/// for it. A thread's thread-locals die when it sends to its own end box.
enum { fenceline_start_box, fenceline_end_box };
void fenceline_send(int thread, int box, void* message);
void* fenceline_receive(int thread, int box);

// Exceptions.

/// Leaves routines up to the nearest call that has a landing pad, and goes on there. It returns if there is
/// none.
void fenceline_unwind(void);
/// A later failure of this thread says that an exception was thrown here, unless this is called with 0 first.
void fenceline_note_throw(int is_in_flight);

#ifdef __cplusplus
}
#endif

#endif
