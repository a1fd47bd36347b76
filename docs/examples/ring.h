// A queue for one producer and one consumer. One of its orders is too weak.
#include <stdatomic.h>
#include <stdbool.h>

struct ring {
  atomic_uint head, tail;
  int slots[CAPACITY];
};

static bool ring_push(struct ring* ring, int value) {
  unsigned tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
  if (tail - atomic_load_explicit(&ring->head, memory_order_acquire) == CAPACITY) return false;
  ring->slots[tail % CAPACITY] = value;
  atomic_store_explicit(&ring->tail, tail + 1, memory_order_release);
  return true;
}

static bool ring_pop(struct ring* ring, int* value) {
  unsigned head = atomic_load_explicit(&ring->head, memory_order_relaxed);
  if (atomic_load_explicit(&ring->tail, memory_order_acquire) == head) return false;
  *value = ring->slots[head % CAPACITY];
  atomic_store_explicit(&ring->head, head + 1, memory_order_relaxed);
  return true;
}
