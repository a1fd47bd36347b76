// The mutexes of C++ promise less than those of POSIX: `try_lock` may fail for no reason, and no misuse is
// reported to the caller.

#ifndef FENCELINE_GTHR_H
#define FENCELINE_GTHR_H

#include_next <bits/gthr.h>

extern "C" int fenceline_mutex_try_lock(pthread_mutex_t* __mutex) throw();
extern "C" int fenceline_mutex_unlock(pthread_mutex_t* __mutex) throw();

#define __gthread_mutex_trylock fenceline_mutex_try_lock
#define __gthread_recursive_mutex_trylock fenceline_mutex_try_lock
#define __gthread_recursive_mutex_unlock fenceline_mutex_unlock

#endif
