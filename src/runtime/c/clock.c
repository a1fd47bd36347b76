// Clocks and sleeps. Each thread has a clock of its own, since a shared one would be an event at each
// reading. It stands for every clock of the system. A sleep or a timeout moves it to the deadline, and orders
// nothing.

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include "services.h"

static const long second = 1000000000;
/// The clock starts well after 0, so that a program can subtract from it.
#define FIRST_TIME (1000000 * 1000000000L)

// The step doubles with every other reading, from 128 ns to about a second. So a loop that polls until a
// deadline runs at least once if that is near, and does not run long if it is far.
enum { held_readings = 4, last_reading = held_readings + 2 * 23 };

/// The machine knows this variable by its name, and its first two members: see `machine/process/clock.cpp`.
static _Thread_local struct {
  long now;
  // The time that other threads are told is the last that this one has seen, plus its longest sleep since.
  // The sum of its sleeps would make the number of a polling loop's iterations matter.
  long last_seen;
  long longest_sleep;
  long readings;
} fenceline_clock = {FIRST_TIME, FIRST_TIME, 0, held_readings};

/// All ones if it is negative, or else 0.
static long sign_mask(long value) { return value >> 63; }

// For these two, both times must be 0 or more.

static long later_of(long first, long second) {
  return first - ((first - second) & sign_mask(first - second));
}

static long saturating_sum(long first, long second) {
  const long sum = (long)((unsigned long)first + second);
  return (sum | sign_mask(sum)) & LONG_MAX;
}

long fenceline_read_clock(void) {
  if (fenceline_clock.readings >= held_readings)
    fenceline_clock.now =
        saturating_sum(fenceline_clock.now, 128L << (fenceline_clock.readings - held_readings) / 2);
  if (fenceline_clock.readings < last_reading) fenceline_clock.readings++;
  fenceline_clock.last_seen = fenceline_clock.now;
  fenceline_clock.longest_sleep = 0;
  return fenceline_clock.now;
}

void fenceline_hold_clock(void) { fenceline_clock.readings = 0; }

long fenceline_time_to_pass_on(void) {
  return saturating_sum(fenceline_clock.last_seen, fenceline_clock.longest_sleep);
}

void fenceline_reach_time(long time) {
  fenceline_note_sleep();
  fenceline_clock.now = later_of(fenceline_clock.now, time);
  fenceline_clock.last_seen = later_of(fenceline_time_to_pass_on(), time);
  fenceline_clock.longest_sleep = 0;
  fenceline_clock.readings = held_readings;
}

void fenceline_pass_time(long duration) {
  fenceline_note_sleep();
  fenceline_clock.now = saturating_sum(fenceline_clock.now, duration);
  fenceline_clock.longest_sleep = later_of(fenceline_clock.longest_sleep, duration);
  fenceline_clock.readings = held_readings;
}

long fenceline_nanoseconds(const struct timespec* time) {
  const long is_past = sign_mask(time->tv_sec);
  const long is_too_far = sign_mask(LONG_MAX / second - 1 - (time->tv_sec & ~is_past));
  const long count = (long)((unsigned long)time->tv_sec * second + time->tv_nsec);
  return (count | is_too_far) & ~is_past & LONG_MAX;
}

int fenceline_is_valid_time(const struct timespec* time) { return (unsigned long)time->tv_nsec < second; }

int clock_gettime(clockid_t clock, struct timespec* time) {
  const long reading = fenceline_read_clock();
  time->tv_sec = reading / second;
  time->tv_nsec = reading % second;
  return 0;
}

int clock_getres(clockid_t clock, struct timespec* resolution) {
  if (resolution) {
    resolution->tv_sec = 0;
    resolution->tv_nsec = 1;
  }
  return 0;
}

int timespec_get(struct timespec* time, int base) {
  if (base != TIME_UTC) return 0;
  clock_gettime(CLOCK_REALTIME, time);
  return base;
}

int gettimeofday(struct timeval* time, void* zone) {
  const long reading = fenceline_read_clock();
  time->tv_sec = reading / second;
  time->tv_usec = reading % second / 1000;
  return 0;
}

time_t time(time_t* copy) {
  const time_t seconds = fenceline_read_clock() / second;
  if (copy) *copy = seconds;
  return seconds;
}

clock_t clock(void) { return fenceline_read_clock() / (second / CLOCKS_PER_SEC); }

double difftime(time_t later, time_t earlier) { return (double)(later - earlier); }

int clock_nanosleep(clockid_t clock, int flags, const struct timespec* time, struct timespec* left) {
  if (time->tv_sec < 0 || !fenceline_is_valid_time(time)) return EINVAL;
  (flags & TIMER_ABSTIME ? fenceline_reach_time : fenceline_pass_time)(fenceline_nanoseconds(time));
  return 0;
}

int nanosleep(const struct timespec* duration, struct timespec* left) {
  const int error = clock_nanosleep(CLOCK_REALTIME, 0, duration, left);
  if (error) errno = error;
  return error ? -1 : 0;
}

int usleep(useconds_t microseconds) {
  fenceline_pass_time(microseconds * 1000L);
  return 0;
}

unsigned sleep(unsigned seconds) {
  fenceline_pass_time(seconds * second);
  return 0;
}

int sched_yield(void) { return 0; }
