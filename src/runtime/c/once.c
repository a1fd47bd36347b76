// What runs once: `pthread_once`, under `std::call_once` too, and the initializers of local statics. The end
// of a run happens before the next run, if it threw, and before every later return ([thread.once.callonce],
// [stmt.dcl]).

#include <pthread.h>

#include "services.h"

enum { once_not_run, once_running, once_done };

/// Waits while another thread is at it, and says whether this one is to run it.
static int begin_once(int* state) {
  for (;;) {
    int seen = once_not_run;
    if (__atomic_compare_exchange_n(state, &seen, once_running, 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
      return 1;
    if (seen == once_done) return 0;
  }
}

struct once_run {
  int* state;
  int outcome;
};

static void end_once(struct once_run* run) { __atomic_store_n(run->state, run->outcome, __ATOMIC_RELEASE); }

int pthread_once(pthread_once_t* state, void (*routine)(void)) {
  if (!begin_once(state)) return 0;
  __attribute__((cleanup(end_once))) struct once_run run = {state, once_not_run};
  routine();
  run.outcome = once_done;
  return 0;
}

/// The compiler's own code loads `is_done` with acquire before it calls any of these (Itanium C++ ABI 3.3.3).
struct guard {
  char is_done;
  int state;
};

int __cxa_guard_acquire(struct guard* guard) {
  // The execution in which that load came later stands for this one.
  if (!begin_once(&guard->state)) fenceline_discard();
  return 1;
}

void __cxa_guard_release(struct guard* guard) {
  __atomic_store_n(&guard->is_done, 1, __ATOMIC_RELEASE);
  __atomic_store_n(&guard->state, once_done, __ATOMIC_RELAXED);
}

void __cxa_guard_abort(struct guard* guard) {
  __atomic_store_n(&guard->state, once_not_run, __ATOMIC_RELEASE);
}
