// The calls that a compiler makes for an atomic object that is wide, or not known to be aligned. Each is one
// atomic operation with the given order. The real library may take a lock, which orders more than it must.

#include "services.h"

typedef unsigned short atomic_word_2;
typedef unsigned atomic_word_4;
typedef unsigned long atomic_word_8;
typedef unsigned __int128 atomic_word_16;

/// The loader adds it to the order for failure of a weak compare-exchange.
enum { is_weak_bit = 0x100 };

// The compiler keeps these symbols' names for its builtins, so each function has another, and a label.
#define SIZED_UPDATE(name, size)                                                                     \
  atomic_word_##size fenceline_##name##_##size(atomic_word_##size*, atomic_word_##size,              \
                                               int) __asm__("__atomic_" #name "_" #size);            \
  atomic_word_##size fenceline_##name##_##size(atomic_word_##size* object, atomic_word_##size value, \
                                               int order) {                                          \
    return SIZED_##name(object, value, order);                                                       \
  }
#define SIZED_exchange __atomic_exchange_n
#define SIZED_fetch_add __atomic_fetch_add
#define SIZED_fetch_sub __atomic_fetch_sub
#define SIZED_fetch_and __atomic_fetch_and
#define SIZED_fetch_or __atomic_fetch_or
#define SIZED_fetch_xor __atomic_fetch_xor

#define SIZED_ATOMICS(size)                                                                                  \
  atomic_word_##size fenceline_load_##size(atomic_word_##size*, int) __asm__("__atomic_load_" #size);        \
  atomic_word_##size fenceline_load_##size(atomic_word_##size* object, int order) {                          \
    return __atomic_load_n(object, order);                                                                   \
  }                                                                                                          \
  void fenceline_store_##size(atomic_word_##size*, atomic_word_##size,                                       \
                              int) __asm__("__atomic_store_" #size);                                         \
  void fenceline_store_##size(atomic_word_##size* object, atomic_word_##size value, int order) {             \
    __atomic_store_n(object, value, order);                                                                  \
  }                                                                                                          \
  _Bool fenceline_compare_exchange_##size(atomic_word_##size*, atomic_word_##size*, atomic_word_##size, int, \
                                          int) __asm__("__atomic_compare_exchange_" #size);                  \
  _Bool fenceline_compare_exchange_##size(atomic_word_##size* object, atomic_word_##size* expected,          \
                                          atomic_word_##size value, int order, int failed_order) {           \
    return __atomic_compare_exchange_n(object, expected, value, (failed_order & is_weak_bit) != 0, order,    \
                                       failed_order & ~is_weak_bit);                                         \
  }                                                                                                          \
  SIZED_UPDATE(exchange, size)                                                                               \
  SIZED_UPDATE(fetch_add, size)                                                                              \
  SIZED_UPDATE(fetch_sub, size)                                                                              \
  SIZED_UPDATE(fetch_and, size)                                                                              \
  SIZED_UPDATE(fetch_or, size)                                                                               \
  SIZED_UPDATE(fetch_xor, size)

SIZED_ATOMICS(2)
SIZED_ATOMICS(4)
SIZED_ATOMICS(8)
SIZED_ATOMICS(16)

/// Runs `action` with the size as a constant.
#define FOR_SIZE(size, action)                                                                       \
  switch (size) {                                                                                    \
    case 2:                                                                                          \
      action(2);                                                                                     \
      break;                                                                                         \
    case 4:                                                                                          \
      action(4);                                                                                     \
      break;                                                                                         \
    case 8:                                                                                          \
      action(8);                                                                                     \
      break;                                                                                         \
    case 16:                                                                                         \
      action(16);                                                                                    \
      break;                                                                                         \
    default:                                                                                         \
      fenceline_refuse("an atomic object is supported only if it has 1, 2, 4, 8 or 16 bytes", NULL); \
  }

void fenceline_load_any(size_t size, void* object, void* result, int order) __asm__("__atomic_load");
void fenceline_load_any(size_t size, void* object, void* result, int order) {
#define LOAD(size) *(atomic_word_##size*)result = fenceline_load_##size(object, order)
  FOR_SIZE(size, LOAD)
}

void fenceline_store_any(size_t size, void* object, void* value, int order) __asm__("__atomic_store");
void fenceline_store_any(size_t size, void* object, void* value, int order) {
#define STORE(size) fenceline_store_##size(object, *(atomic_word_##size*)value, order)
  FOR_SIZE(size, STORE)
}

void fenceline_exchange_any(size_t size, void* object, void* value, void* result,
                            int order) __asm__("__atomic_exchange");
void fenceline_exchange_any(size_t size, void* object, void* value, void* result, int order){
#define EXCHANGE(size) \
  *(atomic_word_##size*)result = fenceline_exchange_##size(object, *(atomic_word_##size*)value, order)
    FOR_SIZE(size, EXCHANGE)}

_Bool fenceline_compare_exchange_any(size_t size, void* object, void* expected, void* value, int order,
                                     int failed_order) __asm__("__atomic_compare_exchange");
_Bool fenceline_compare_exchange_any(size_t size, void* object, void* expected, void* value, int order,
                                     int failed_order) {
  _Bool succeeds;
#define COMPARE_EXCHANGE(size) \
  succeeds =                   \
      fenceline_compare_exchange_##size(object, expected, *(atomic_word_##size*)value, order, failed_order)
  FOR_SIZE(size, COMPARE_EXCHANGE)
  return succeeds;
}

_Bool fenceline_is_lock_free(size_t size, void* object) __asm__("__atomic_is_lock_free");
_Bool fenceline_is_lock_free(size_t size, void* object) {
  return size <= 16 && (size & (size - 1)) == 0 && ((size_t)object & (size - 1)) == 0;
}
