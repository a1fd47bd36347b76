// expect cpp20 -D RUN=readers_and_writers: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=readers_share: assert_fails=no hang=no
// expect cpp20 -D RUN=the_last_user_frees: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=readers_are_not_ordered: race=yes
// expect cpp20 -D RUN=upgrade: assert_fails=yes
// expect cpp20 -D RUN=read_twice_where_writers_go_first: assert_fails=yes

#include "scenario.h"

static pthread_rwlock_t global = PTHREAD_RWLOCK_INITIALIZER;
static pthread_rwlock_t* lock = &global;

static void write_twice(void) {
  pthread_rwlock_wrlock(lock);
  data++;
  data++;
  pthread_rwlock_unlock(lock);
}

static int look(void) {
  pthread_rwlock_rdlock(lock);
  const int seen = data;
  pthread_rwlock_unlock(lock);
  return seen;
}

static void read_even(void) { assert(look() % 2 == 0); }

void readers_and_writers(void) {
  const pthread_t reader = start(read_even);
  both(write_twice, write_twice);
  pthread_join(reader, NULL);
  assert(data == 4);
}

void readers_share(void) {
  pthread_rwlock_rdlock(lock);
  pthread_join(start(read_even), NULL);
  assert(pthread_rwlock_trywrlock(lock) == EBUSY);
  pthread_rwlock_unlock(lock);
}

void the_last_user_frees(void) {
  lock = malloc(sizeof *lock);
  pthread_rwlock_init(lock, NULL);
  start(write_twice);
  if (look() == 0) return;
  pthread_rwlock_destroy(lock);
  free(lock);
}

static void write_as_reader(void) {
  pthread_rwlock_rdlock(lock);
  data++;
  pthread_rwlock_unlock(lock);
  give_turn();
}

static void read_later(void) {
  await_turn();
  look();
}

void readers_are_not_ordered(void) { both(write_as_reader, read_later); }

void upgrade(void) {
  pthread_rwlock_rdlock(lock);
  pthread_rwlock_wrlock(lock);
}

void read_twice_where_writers_go_first(void) {
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
  pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
  pthread_rwlock_init(lock, &attributes);
  pthread_rwlock_rdlock(lock);
  pthread_rwlock_rdlock(lock);
}
