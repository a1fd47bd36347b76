// In C, the system's `pthread_cleanup_push` works by `setjmp`, which is not supported. This one keeps a list.

#include_next <pthread.h>

#if !defined FENCELINE_PTHREAD_H && !(defined __cplusplus && defined __EXCEPTIONS)
#define FENCELINE_PTHREAD_H

#ifdef __cplusplus
extern "C" {
#endif
void fenceline_push_cleanup(void* __room, void (*__routine)(void*), void* __argument);
void fenceline_pop_cleanup(int __runs);
#ifdef __cplusplus
}
#endif

#undef pthread_cleanup_push
#undef pthread_cleanup_pop
// clang-format off
#define pthread_cleanup_push(routine, argument) \
  do {                                          \
    void* __cleanup_room[3];                    \
    fenceline_push_cleanup(__cleanup_room, (routine), (argument));
#define pthread_cleanup_pop(runs) \
    ;                             \
    fenceline_pop_cleanup(runs);  \
  } while (0)
// clang-format on

#endif
