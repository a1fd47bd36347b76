// expect cpp20 -D RUN=waits_in_slices: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=waits_in_slices_in_vain: hang=yes
// expect cpp20 -D RUN=two_wait_in_slices: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=two_wait_in_vain: hang=yes
// expect cpp20 -D RUN=sleeps_between_polls: race=no hang=no
// expect cpp20 -D RUN=sleeps_with_the_lock: hang=yes
// expect cpp20 -D RUN=keeps_its_deadline_outside: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=slices_run_out: assert_fails=yes hang=no
// expect cpp20 -D RUN=a_leap_passes_two_deadlines: assert_fails=unknown
// expect cpp20 -D RUN=counts_its_slices: assert_fails=yes
// expect cpp20 -D RUN=backs_off_by_the_clock: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=backs_off_in_vain: hang=yes
// expect cpp20 -D RUN=a_middle_phase_races: race=yes
// expect cpp20 -D RUN=polls_for_a_day: assert_fails=yes hang=no
// expect cpp20 -D RUN=counts_down_from_a_time: assert_fails=yes hang=no
// expect cpp20 -D RUN=ticks_until_stopped: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=a_stress_test_runs_long_enough: assert_fails=yes

#include <sched.h>
#include <unistd.h>

#include "ready_flag.h"

static const long millisecond = 1000000;

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 * millisecond + time.tv_nsec;
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void notify(void) {
  pthread_mutex_lock(&mutex);
  data = 1;
  pthread_mutex_unlock(&mutex);
  pthread_cond_signal(&condition);
}

static void wait_until(struct timespec* deadline) {
  clock_gettime(CLOCK_REALTIME, deadline);
  deadline->tv_nsec += 400 * millisecond;
  if (deadline->tv_nsec >= 1000 * millisecond) {
    deadline->tv_nsec -= 1000 * millisecond;
    deadline->tv_sec++;
  }
  pthread_cond_timedwait(&condition, &mutex, deadline);
}

static void wait_a_slice(void) {
  struct timespec deadline;
  wait_until(&deadline);
}

static void wait_in_slices(void) {
  pthread_mutex_lock(&mutex);
  while (!data) wait_a_slice();
  pthread_mutex_unlock(&mutex);
}

void waits_in_slices(void) { both(wait_in_slices, notify); }
void waits_in_slices_in_vain(void) { both(wait_in_slices, give_turn); }

static void wait_and_notify(void) { both(wait_in_slices, notify); }
void two_wait_in_slices(void) { both(wait_in_slices, wait_and_notify); }
void two_wait_in_vain(void) { both(wait_in_slices, wait_in_slices); }

static int sleeps_inside;

static void poll_under_the_lock(void) {
  for (int has_data = 0; !has_data;) {
    pthread_mutex_lock(&mutex);
    has_data = data;
    if (sleeps_inside) usleep(100);
    pthread_mutex_unlock(&mutex);
    if (!sleeps_inside) usleep(100);
  }
}

void sleeps_between_polls(void) { both(poll_under_the_lock, notify); }

void sleeps_with_the_lock(void) {
  sleeps_inside = 1;
  both(poll_under_the_lock, notify);
}

static void wait_with_one_variable(void) {
  struct timespec deadline;
  pthread_mutex_lock(&mutex);
  while (!data) wait_until(&deadline);
  pthread_mutex_unlock(&mutex);
}

void keeps_its_deadline_outside(void) { both(wait_with_one_variable, notify); }

static void wait_for_an_hour(void) {
  const long end = now() + 3600000 * millisecond;
  pthread_mutex_lock(&mutex);
  while (!data && now() < end) {
    const struct timespec deadline = in_a_second();
    pthread_cond_timedwait(&condition, &mutex, &deadline);
  }
  assert(data);
  pthread_mutex_unlock(&mutex);
}

void slices_run_out(void) { both(wait_for_an_hour, give_turn); }

static void fail_between_two_deadlines(void) {
  for (const long start = now();; usleep(10000)) {
    pthread_mutex_lock(&mutex);
    const int has_data = data;
    pthread_mutex_unlock(&mutex);
    const long elapsed = now() - start;
    if (has_data || elapsed > 10000 * millisecond) return;
    assert(elapsed < 2000 * millisecond);
  }
}

void a_leap_passes_two_deadlines(void) { both(fail_between_two_deadlines, notify); }

static void count_slices(void) {
  int slices = 0;
  pthread_mutex_lock(&mutex);
  for (; !data; slices++) wait_a_slice();
  pthread_mutex_unlock(&mutex);
  assert(slices != 6);
}

void counts_its_slices(void) { both(count_slices, notify); }

static void back_off(void) {
  for (const long start = now(); !is_ready();) {
    const long elapsed = now() - start;
    if (elapsed > 100 * millisecond) {
      usleep(8000);
    } else if (elapsed > millisecond) {
      sched_yield();
    }
  }
  assert(data == 1);
}

void backs_off_by_the_clock(void) { both(back_off, publish); }
void backs_off_in_vain(void) { both(back_off, give_turn); }

static void wait_in_phases(void) {
  for (const long start = now(); !is_ready();) {
    const long elapsed = now() - start;
    if (elapsed > 1000 * millisecond) return;
    if (elapsed > 10 * millisecond && atomic_load_explicit(&ready, memory_order_relaxed)) break;
  }
  assert(data == 1);
}

void a_middle_phase_races(void) { both(wait_in_phases, publish); }

static void poll_for_a_day(void) {
  for (const long start = now(); !is_ready(); usleep(10)) assert(now() - start < 86400000 * millisecond);
}

void polls_for_a_day(void) { both(poll_for_a_day, give_turn); }

static void count_down(void) {
  back_off();
  for (long left = now() % 2 + 50; left > 0; left--) {
    if (atomic_load(&turn)) return;
    now();
  }
  assert(!"it has given up");
}

void counts_down_from_a_time(void) { both(count_down, publish); }

static void tick(void) {
  for (long next = now(); !is_ready();) {
    next += 10 * millisecond;
    const long left = next - now();
    if (left > 0) usleep(left / 1000);
  }
  assert(data == 1);
}

void ticks_until_stopped(void) { both(tick, publish); }

static void blink_for_a_second(void) {
  for (const long end = now() + 1000 * millisecond; now() < end;) {
    atomic_store(&ready, 1);
    atomic_store(&ready, 0);
  }
}

static void count_blinks(void) {
  for (int look = 1; look <= 8; look++) {
    if (atomic_load(&ready) != look % 2) return;
  }
  assert(!"it has seen four");
}

void a_stress_test_runs_long_enough(void) { both(blink_for_a_second, count_blinks); }
