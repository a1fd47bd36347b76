#include <stdatomic.h>
#include <stdint.h>

#include "digest.h"

#define OPERATIONS(Type)                                                                            \
  {                                                                                                 \
    static Type cell;                                                                               \
    const Type operand = opaque(0x8182838485868788);                                                \
    __atomic_store_n(&cell, 100, __ATOMIC_RELEASE);                                                 \
    mix(__atomic_fetch_add(&cell, operand, __ATOMIC_RELAXED));                                      \
    mix(__atomic_sub_fetch(&cell, 3, __ATOMIC_ACQ_REL));                                            \
    mix(__atomic_fetch_nand(&cell, operand, __ATOMIC_CONSUME));                                     \
    mix(__atomic_fetch_or(&cell, 0x11, __ATOMIC_SEQ_CST));                                          \
    mix(__atomic_fetch_xor(&cell, operand, __ATOMIC_ACQUIRE));                                      \
    mix(__atomic_fetch_and(&cell, ~(Type)4, __ATOMIC_RELEASE));                                     \
    mix(__atomic_fetch_min(&cell, 9, __ATOMIC_RELAXED));                                            \
    mix(__atomic_fetch_max(&cell, operand, __ATOMIC_RELAXED));                                      \
    mix(__atomic_exchange_n(&cell, operand, opaque(__ATOMIC_SEQ_CST)));                             \
    Type expected = 1;                                                                              \
    for (int attempt = 0; attempt < 2; ++attempt)                                                   \
      mix(__atomic_compare_exchange_n(&cell, &expected, 7, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)), \
          mix(expected);                                                                            \
    mix(__sync_val_compare_and_swap(&cell, 7, 8)), mix(__atomic_load_n(&cell, __ATOMIC_ACQUIRE));   \
    compare();                                                                                      \
  }

struct Wide {
  _Alignas(16) long first;
  long second;
};

int main(void) {
  OPERATIONS(int8_t)
  OPERATIONS(uint16_t)
  OPERATIONS(int32_t)
  OPERATIONS(uint64_t)
  OPERATIONS(__int128)

  static _Atomic struct Wide wide;
  struct Wide seen = {1, 2};
  atomic_store(&wide, ((struct Wide){1, 3}));
  mix(atomic_compare_exchange_strong(&wide, &seen, ((struct Wide){4, 5}))), mix(seen.second);
  while (!atomic_compare_exchange_weak(&wide, &seen, ((struct Wide){6, 7}))) continue;
  seen = atomic_load(&wide);
  mix(seen.second);

  static _Atomic double sum;
  __c11_atomic_fetch_add(&sum, 2.5, memory_order_relaxed);
  sum *= 4;
  mix(sum);
  atomic_thread_fence(memory_order_acquire);
  atomic_signal_fence(memory_order_seq_cst);
#ifdef __x86_64__
  __asm__ volatile("rep; nop" ::: "memory");
  __asm__ volatile("mfence" ::: "memory");
  __asm__ volatile("lock; addl $0,-4(%%rsp)" ::: "memory", "cc");
  __builtin_ia32_pause();
  __builtin_ia32_sfence();
#endif
  compare();
}
