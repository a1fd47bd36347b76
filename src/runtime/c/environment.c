// The world that a program finds: the same in every execution, and with nothing of the real machine in it. It
// has four processors, no environment variables, and no signals.

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "services.h"

enum { processors = 4, page_size = 4096, process_id = 1000 };

int* __errno_location(void) {
  static _Thread_local int error;
  return &error;
}

/// With this 0, libstdc++ always takes its atomic paths.
char __libc_single_threaded;

static char* no_variables[1];
char** environ = no_variables;
char* getenv(const char* name) { return NULL; }
char* secure_getenv(const char* name) { return NULL; }

pid_t getpid(void) { return process_id; }
pid_t gettid(void) { return process_id + fenceline_thread(); }
int getpagesize(void) { return page_size; }
int get_nprocs(void) { return processors; }
int get_nprocs_conf(void) { return processors; }
int sched_getcpu(void) { return fenceline_thread() % processors; }
int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t* set) { return 0; }

int sched_getaffinity(pid_t thread, size_t size, cpu_set_t* set) {
  memset(set, 0, size);
  *(unsigned char*)set = (1 << processors) - 1;
  return 0;
}

// The scheduler is fair, whatever the priorities are.
int sched_get_priority_min(int policy) { return policy == SCHED_FIFO || policy == SCHED_RR; }
int sched_get_priority_max(int policy) { return 99 * sched_get_priority_min(policy); }
int sched_setscheduler(pid_t thread, int policy, const struct sched_param* priority) { return 0; }

int prctl(int option, ...) {
  if (option != PR_SET_NAME) fenceline_refuse("prctl is supported only with PR_SET_NAME", NULL);
  return 0;
}

int __sched_cpucount(size_t size, const cpu_set_t* set) {
  int count = 0;
  for (size_t at = 0; at < size / sizeof *set->__bits; at++) count += __builtin_popcountl(set->__bits[at]);
  return count;
}

long sysconf(int name) {
  switch (name) {
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN:
      return processors;
    case _SC_PAGESIZE:
      return page_size;
    case _SC_LEVEL1_DCACHE_LINESIZE:
      return 64;
    case _SC_THREAD_STACK_MIN:
      return 4 * page_size;
    case _SC_CLK_TCK:
      return 100;
    default:
      fenceline_refuse("sysconf is asked for a value that is not modelled", NULL);
  }
}

long __sysconf(int name) { return sysconf(name); }

unsigned long getauxval(unsigned long name) {
  if (name == AT_PAGESZ) return page_size;
  errno = ENOENT;
  return 0;
}

/// Rust looks for this one, and does without. Any other symbol might be one that a real system has.
void* dlsym(void* library, const char* name) {
  if (strcmp(name, "__pthread_get_minstack") != 0)
    fenceline_refuse("dlsym is not supported: it is asked for ", name);
  return NULL;
}

/// Rust looks for a limit on its processors in this file, and does without. Any other might be one that a
/// real system has.
int open64(const char* path, int flags, ...) {
  if (strcmp(path, "/proc/self/cgroup") != 0)
    fenceline_refuse("files are not supported: the program opens ", path);
  errno = ENOENT;
  return -1;
}

/// Rust's start-up asks whether the standard streams are open. With no descriptors, it is a sleep.
int poll(struct pollfd* files, nfds_t count, int milliseconds) {
  if (milliseconds < 0) fenceline_refuse("poll with no timeout is not supported", NULL);
  for (nfds_t at = 0; at < count; at++) {
    if (files[at].fd > STDERR_FILENO || files[at].events != 0)
      fenceline_refuse("polling a file is not supported", NULL);
    files[at].revents = 0;
  }
  fenceline_pass_time(milliseconds * 1000000L);
  return 0;
}

// No signal ever comes, since all that could send one is refused. Each is reported as ignored, which also
// keeps Rust from setting up its guard against stack overflow, with a lock that every thread would take.

sighandler_t signal(int number, sighandler_t handler) { return SIG_IGN; }
sighandler_t __sysv_signal(int number, sighandler_t handler) { return SIG_IGN; }

int sigaction(int number, const struct sigaction* action, struct sigaction* old) {
  if (old) {
    memset(old, 0, sizeof *old);
    old->sa_handler = SIG_IGN;
  }
  return 0;
}

int sigemptyset(sigset_t* set) {
  memset(set, 0, sizeof *set);
  return 0;
}

int sigfillset(sigset_t* set) {
  memset(set, 0xff, sizeof *set);
  return 0;
}

int sigaddset(sigset_t* set, int number) {
  set->__val[0] |= 1UL << (number - 1);
  return 0;
}

int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) { return old ? sigemptyset(old) : 0; }
int sigprocmask(int how, const sigset_t* set, sigset_t* old) { return old ? sigemptyset(old) : 0; }

// Random numbers. Each thread has its own sequence, so that they neither race nor order anything.

/// A linear congruential generator with Knuth's constants. Its upper half is the output.
static unsigned next_random(unsigned long* state) {
  *state = *state * 6364136223846793005UL + 1442695040888963407UL +
           2UL * 0x9e3779b97f4a7c15UL * fenceline_thread();
  return *state >> 32;
}

static _Thread_local unsigned long rand_state = 1;
static _Thread_local unsigned long entropy_state;

void srand(unsigned seed) { rand_state = seed; }
void srandom(unsigned seed) { rand_state = seed; }
void srand48(long seed) { rand_state = seed; }
int rand(void) { return (int)(next_random(&rand_state) >> 1); }
long random(void) { return rand(); }
long lrand48(void) { return rand(); }
double drand48(void) { return next_random(&rand_state) / 0x1p32; }

int rand_r(unsigned* seed) {
  *seed = *seed * 1664525 + 1013904223;
  return (int)((*seed ^ *seed >> 16) & RAND_MAX);
}

ssize_t getrandom(void* bytes, size_t size, unsigned flags) {
  for (size_t at = 0; at < size; at++) ((unsigned char*)bytes)[at] = next_random(&entropy_state) >> 24;
  return (ssize_t)size;
}

int getentropy(void* bytes, size_t size) {
  getrandom(bytes, size, 0);
  return 0;
}
