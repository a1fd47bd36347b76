#include <assert.h>
#include <pthread.h>

#include "ring.h"

static struct ring queue;

static void* produce(void* unused) {
  for (int i = 1; i <= 3; ++i) {
    while (!ring_push(&queue, i)) {}
  }
  return unused;
}

int main(void) {
  pthread_t producer;
  pthread_create(&producer, NULL, produce, NULL);
  for (int i = 1, value; i <= 3; ++i) {
    while (!ring_pop(&queue, &value)) {}
    assert(value == i);
  }
  pthread_join(producer, NULL);
}
