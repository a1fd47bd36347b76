// `syscall`: futexes, and the few other calls that libraries make directly.

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "services.h"

/// Like the kernel, these return a negated error number.
static long futex_wait(unsigned* word, unsigned expected, const struct timespec* timeout, int is_absolute) {
  if (timeout && (timeout->tv_sec < 0 || !fenceline_is_valid_time(timeout))) return -EINVAL;
  if (__atomic_load_n(word, __ATOMIC_RELAXED) != expected) return -EAGAIN;
  if (timeout) fenceline_hold_clock();
  // futex(2): "a return value of 0 can mean a spurious wake-up".
  if (fenceline_by_chance()) return 0;
  fenceline_enlist(word);
  // The kernel compares and enlists in one step. If the value has changed, then the execution in which the
  // first load saw that stands for this one.
  if (__atomic_load_n(word, __ATOMIC_RELAXED) != expected) fenceline_discard();
  if (!timeout) {
    fenceline_sleep(word);
    return 0;
  }
  if (fenceline_withdraw(word)) return 0;
  (is_absolute ? fenceline_reach_time : fenceline_pass_time)(fenceline_nanoseconds(timeout));
  return -ETIMEDOUT;
}

/// A caller passes only the arguments that its operation needs.
static long futex(va_list arguments) {
  unsigned* word = va_arg(arguments, unsigned*);
  const int operation = va_arg(arguments, int) & FUTEX_CMD_MASK;
  const int value = va_arg(arguments, int);
  if ((unsigned long)word % sizeof *word != 0) return -EINVAL;
  // Linux wakes one thread even if it is asked for none.
  if (operation == FUTEX_WAKE) return fenceline_notify(word, value < 1 ? 1 : value);
  if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET && operation != FUTEX_WAKE_BITSET)
    fenceline_refuse("of the futex operations, only waiting and waking are supported", NULL);
  const struct timespec* timeout = va_arg(arguments, const struct timespec*);
  if (operation == FUTEX_WAIT) return futex_wait(word, value, timeout, 0);
  (void)va_arg(arguments, void*);
  const unsigned bits = va_arg(arguments, unsigned);
  if (bits == 0) return -EINVAL;
  // Every sleeper has all bits, so it matches any waker.
  if (operation == FUTEX_WAKE_BITSET) return fenceline_notify(word, value < 1 ? 1 : value);
  if (bits != FUTEX_BITSET_MATCH_ANY)
    fenceline_refuse("FUTEX_WAIT_BITSET is supported only with FUTEX_BITSET_MATCH_ANY", NULL);
  return futex_wait(word, value, timeout, 1);
}

static long system_call(long number, va_list arguments) {
  switch (number) {
    case SYS_futex:
      return futex(arguments);
    case SYS_gettid:
      return gettid();
    case SYS_getpid:
      return getpid();
    case SYS_sched_yield:
      return 0;
    case SYS_getrandom: {
      void* bytes = va_arg(arguments, void*);
      return getrandom(bytes, va_arg(arguments, size_t), 0);
    }
    case SYS_clock_gettime: {
      const clockid_t clock = va_arg(arguments, clockid_t);
      return clock_gettime(clock, va_arg(arguments, struct timespec*));
    }
    case SYS_membarrier:
      fenceline_refuse("the system call membarrier is not supported", NULL);
    default: {
      char message[64];
      snprintf(message, sizeof message, "system call %ld is not supported", number);
      fenceline_refuse(message, NULL);
    }
  }
}

long syscall(long number, ...) {
  va_list arguments;
  va_start(arguments, number);
  const long result = system_call(number, arguments);
  va_end(arguments);
  if (result >= 0) return result;
  errno = (int)-result;
  return -1;
}
