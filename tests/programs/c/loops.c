// expect cpp20 -D RUN=backs_off: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=backs_off_in_vain: hang=yes
// expect cpp20 -D RUN=rounds_matter: assert_fails=yes
// expect cpp20 -D RUN=a_late_phase_differs: assert_fails=yes
// expect cpp20 -D RUN=gives_up: assert_fails=yes hang=no
// expect cpp20 -D RUN=limit_from_an_earlier_loop: assert_fails=yes
// expect cpp20 -D RUN=follows_each_value: assert_fails=yes
// expect cpp20 -D RUN=follows_slowly: assert_fails=yes
// expect cpp20 -D RUN=follows_by_branches: assert_fails=yes
// expect cpp20 -D RUN=wants_another_value_later: assert_fails=yes
// expect cpp20 -D RUN=one_round_differs: assert_fails=yes
// expect cpp20 -D RUN=outruns_the_value: assert_fails=yes
// expect cpp20 -D RUN=outruns_a_stored_value: assert_fails=yes
// expect cpp20 -D RUN=a_late_round_writes: hang=no
// expect cpp20 -D RUN=tries_in_vain_for_no_reason: assert_fails=yes
// expect cpp20 -D RUN=tries_until_it_succeeds: race=no hang=no
// expect cpp20 -D RUN=keeps_what_it_saw: race=no hang=no
// expect cpp20 -D RUN=the_last_round_fails_for_no_reason: race=yes
// expect cpp20 -D RUN=polls_under_a_guard: race=no assert_fails=no hang=no
// expect cpp20 -D RUN=guard_is_seen_twice: assert_fails=yes
// expect cpp20 -D RUN=polls_while_it_is_freed: memory_error=yes
// expect cpp20 -D RUN=polls_an_unordered_start: race=yes
// expect cpp20 -D RUN=idle_round_races: race=yes

#include <sched.h>
#include <threads.h>

#include "ready_flag.h"

static atomic_int is_polling;

static void wait_with_backoff(void) {
  for (int rounds = 0; !is_ready(); rounds++) {
    if (rounds > 100) sched_yield();
  }
  assert(data == 1);
}

void backs_off(void) { both(wait_with_backoff, publish); }
void backs_off_in_vain(void) { both(wait_with_backoff, give_turn); }

static void count_rounds(void) {
  int rounds = 0;
  while (!is_ready()) rounds++;
  assert(rounds != 7);
}

void rounds_matter(void) { both(count_rounds, publish); }

static void wait_in_phases(void) {
  for (int rounds = 0;; rounds++) {
    int is_slow = 0;
    if (rounds > 50) is_slow = 1;
    if (is_ready()) {
      assert(!is_slow);
      return;
    }
  }
}

void a_late_phase_differs(void) { both(wait_in_phases, publish); }

static void poll_a_while(void) {
  for (int rounds = 0; rounds < 1000; rounds++) {
    if (is_ready()) return;
  }
  assert(!"it has given up");
}

void gives_up(void) { both(poll_a_while, publish); }

static void wait_twice(void) {
  int limit = 40;
  while (!atomic_load(&turn)) limit++;
  for (int rounds = 0; limit > rounds; rounds++) {
    if (is_ready()) return;
  }
  assert(limit == 40);
}

void limit_from_an_earlier_loop(void) { both(wait_twice, give_turn); }

static void count_up(void) {
  for (int value = 1; value <= 6; value++) atomic_store(&ready, value);
}

static void follow(int looks_at_each) {
  for (int look = 0; look < 6 * looks_at_each; look++) {
    if (is_ready() != look / looks_at_each) return;
  }
  assert(!"it has seen each value in its turn");
}

static void follow_at_once(void) { follow(1); }
static void follow_slowly(void) { follow(3); }
void follows_each_value(void) { both(follow_at_once, count_up); }
void follows_slowly(void) { both(follow_slowly, count_up); }

static void follow_by_branches(void) {
  for (int look = 0; look < 6; look++) {
    if (is_ready() % 2 == 0) {
      if (look % 2 != 0) return;
    } else if (look % 2 == 0) {
      return;
    }
  }
  assert(!"it has seen each value in its turn");
}

void follows_by_branches(void) { both(follow_by_branches, count_up); }

static void want_another_value_later(void) {
  for (int look = 0; look < 9; look++) {
    const int value = is_ready();
    if (look < 5) {
      if (value != 0) return;
    } else if (value != 1) {
      return;
    }
  }
  assert(!"it has seen the change at the right time");
}

void wants_another_value_later(void) { both(want_another_value_later, publish); }

static void check_in_one_round(void) {
  for (int look = 0;; look++) {
    const int value = is_ready();
    if (look == 50) assert(!value);
    if (value) return;
  }
}

void one_round_differs(void) { both(check_in_one_round, publish); }

static int (*look_at_it)(void) = is_ready;

static int look_through_memory(void) {
  int values[2];
  values[data] = is_ready();
  return values[0];
}

static void outrun(void) {
  for (int look = 0; look < 20; look++) {
    const int value = look_at_it();
    if (value > look) return;
    assert(value != 10);
  }
}

static void jump_ahead(void) { atomic_store(&ready, 10); }
void outruns_the_value(void) { both(outrun, jump_ahead); }

void outruns_a_stored_value(void) {
  look_at_it = look_through_memory;
  outruns_the_value();
}

static void call_for_help(void) {
  for (int rounds = 0;; rounds++) {
    int call = 0;
    if (rounds > 20) call = 1;
    if (atomic_fetch_or(&ready, call) != 0) return;
  }
}

void a_late_round_writes(void) { both(call_for_help, give_turn); }

static mtx_t mutex;

void tries_in_vain_for_no_reason(void) {
  mtx_init(&mutex, mtx_plain);
  int tries[1] = {0};
  do {
    if (is_ready()) return;
    if (mtx_trylock(&mutex) == thrd_success) return;
  } while (++tries[data] < 50);
  assert(!"it has given up");
}

static void try_with_backoff(void) {
  for (int rounds = 0; is_ready() || mtx_trylock(&mutex) != thrd_success; rounds++) {
    if (rounds > 100) sched_yield();
  }
  data++;
  mtx_unlock(&mutex);
}

void tries_until_it_succeeds(void) {
  mtx_init(&mutex, mtx_plain);
  both(try_with_backoff, try_with_backoff);
}

static int is_weak;

/// It takes a last value of 0 to mean that it has the lock.
static void spin_and_then_wait(void) {
  int seen = 0;
  for (int rounds = 0; rounds < 100; rounds++) {
    seen = 0;
    if (is_weak ? atomic_compare_exchange_weak(&ready, &seen, 1)
                : atomic_compare_exchange_strong(&ready, &seen, 1))
      break;
  }
  while (seen != 0) seen = atomic_exchange(&ready, 2);
  data++;
  atomic_store(&ready, 0);
}

static void two_spin_and_then_wait(void) { both(spin_and_then_wait, spin_and_then_wait); }
void keeps_what_it_saw(void) { both(spin_and_then_wait, two_spin_and_then_wait); }

void the_last_round_fails_for_no_reason(void) {
  is_weak = 1;
  two_spin_and_then_wait();
}

static void poll_under_a_guard(void) {
  for (int has_data = 0; !has_data;) {
    assert(!atomic_load(&is_polling));
    atomic_store(&is_polling, 1);
    has_data = is_ready();
    atomic_store(&is_polling, 0);
  }
}

void polls_under_a_guard(void) { both(poll_under_a_guard, publish); }

static void watch_the_guard(void) {
  int changes = 0;
  for (int look = 1; look <= 5; look++) changes += atomic_load(&is_polling) == look % 2;
  publish();
  assert(changes < 5);
}

void guard_is_seen_twice(void) { both(poll_under_a_guard, watch_the_guard); }

static _Atomic(atomic_int*) box;

static void poll_the_box(void) {
  while (!is_ready()) {
    atomic_int* seen = atomic_load_explicit(&box, memory_order_relaxed);
    if (seen) atomic_load_explicit(seen, memory_order_relaxed);
  }
}

static void free_the_box(void) {
  free(atomic_exchange(&box, NULL));
  publish();
}

void polls_while_it_is_freed(void) {
  box = calloc(1, sizeof(atomic_int));
  both(poll_the_box, free_the_box);
}

static void fill_the_box(void) {
  atomic_int* fresh = malloc(sizeof *fresh);
  atomic_init(fresh, 0);
  atomic_store_explicit(&box, fresh, memory_order_relaxed);
  publish();
}

void polls_an_unordered_start(void) { both(poll_the_box, fill_the_box); }

static void peek_while_waiting(void) {
  while (!is_ready()) (void)*(volatile int*)&data;
}

void idle_round_races(void) { both(peek_while_waiting, publish); }
