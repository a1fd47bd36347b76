#include "structures.hpp"

#include <fmt/format.h>

namespace fenceline::bench {
namespace {

constexpr std::string_view ttas_lock = R"(
atomic_int locked;
int count;
void work(int id) {
  for (;;) {
    while (atomic_load_explicit(&locked, RELAXED));
    if (!atomic_exchange_explicit(&locked, 1, ACQUIRE)) break;
  }
  count++;
  atomic_store_explicit(&locked, 0, KEY);
}
)";

constexpr std::string_view mcs_lock = R"(
struct node { LINK next; atomic_int waiting; };
struct node nodes[N];
LINK tail;
int count;
void work(int id) {
  struct node* mine = &nodes[id];
  atomic_store_explicit(&mine->waiting, 1, RELAXED);
  struct node* before = atomic_exchange_explicit(&tail, mine, ACQ_REL);
  if (before) {
    atomic_store_explicit(&before->next, mine, RELEASE);
    while (atomic_load_explicit(&mine->waiting, ACQUIRE));
  }
  count++;
  struct node* after = atomic_load_explicit(&mine->next, ACQUIRE);
  if (!after) {
    struct node* expected = mine;
    if (atomic_compare_exchange_strong_explicit(&tail, &expected, NONE, RELEASE, RELAXED)) return;
    while (!(after = atomic_load_explicit(&mine->next, ACQUIRE)));
  }
  atomic_store_explicit(&after->waiting, 0, KEY);
}
)";

constexpr std::string_view treiber_stack = R"(
struct node { LINK next; int value; };
struct node nodes[N];
LINK top;
void work(int id) {
  struct node* mine = &nodes[id];
  struct node* seen;
  mine->value = id + 1;
  do {
    seen = atomic_load_explicit(&top, RELAXED);
    atomic_store_explicit(&mine->next, seen, RELAXED);
  } while (!atomic_compare_exchange_strong_explicit(&top, &seen, mine, KEY, RELAXED));
  struct node* below;
  do {
    seen = atomic_load_explicit(&top, ACQUIRE);
    assert(seen);
    below = atomic_load_explicit(&seen->next, RELAXED);
  } while (!atomic_compare_exchange_strong_explicit(&top, &seen, below, RELAXED, RELAXED));
  assert(seen->value != 0);
}
)";

constexpr std::string_view linked_queue = R"(
struct node { LINK next; int value; };
struct node nodes[N + 1];
LINK head = &nodes[N];
LINK tail = &nodes[N];
void push(struct node* mine) {
  for (;;) {
    struct node* last = atomic_load_explicit(&tail, ACQUIRE);
    struct node* next = atomic_load_explicit(&last->next, ACQUIRE);
    if (next) {
      atomic_compare_exchange_strong_explicit(&tail, &last, next, RELEASE, RELAXED);
    } else if (atomic_compare_exchange_strong_explicit(&last->next, &next, mine, KEY, RELAXED)) {
      atomic_compare_exchange_strong_explicit(&tail, &last, mine, RELEASE, RELAXED);
      return;
    }
  }
}
void pop() {
  for (;;) {
    struct node* first = atomic_load_explicit(&head, ACQUIRE);
    struct node* next = atomic_load_explicit(&first->next, ACQUIRE);
    if (!next) return;
    if (atomic_compare_exchange_strong_explicit(&head, &first, next, RELEASE, RELAXED)) {
      assert(next->value != 0);
      return;
    }
  }
}
void work(int id) {
  if (id % 2) { pop(); return; }
  nodes[id].value = id + 1;
  push(&nodes[id]);
}
)";

constexpr std::string_view bounded_queue = R"(
struct cell { atomic_int turn; int value; };
struct cell cells[2];
atomic_int pushes;
atomic_int pops;
int claim(atomic_int* counter, int parity) {
  for (;;) {
    int place = atomic_load_explicit(counter, RELAXED);
    if (atomic_load_explicit(&cells[place % 2].turn, ACQUIRE) != place / 2 * 2 + parity) continue;
    if (atomic_compare_exchange_strong_explicit(counter, &place, place + 1, RELAXED, RELAXED)) return place;
  }
}
void work(int id) {
  int place = claim(&pushes, 0);
  cells[place % 2].value = place + 1;
  atomic_store_explicit(&cells[place % 2].turn, place / 2 * 2 + 1, KEY);
  place = claim(&pops, 1);
  assert(cells[place % 2].value == place + 1);
  atomic_store_explicit(&cells[place % 2].turn, place / 2 * 2 + 2, RELEASE);
}
)";

constexpr std::string_view stealing_deque = R"(
atomic_int top;
atomic_int bottom;
int tasks[N];
void run(int place) { assert(tasks[place] == 1); tasks[place] = 2; }
void take() {
  int last = atomic_load_explicit(&bottom, RELAXED) - 1;
  atomic_store_explicit(&bottom, last, RELEASE);
  atomic_thread_fence(SEQ_CST);
  int first = atomic_load_explicit(&top, RELAXED);
  if (first < last) { run(last); return; }
  if (first == last && atomic_compare_exchange_strong_explicit(&top, &first, last + 1, SEQ_CST, RELAXED)) run(last);
  atomic_store_explicit(&bottom, last + 1, RELEASE);
}
void steal() {
  int first = atomic_load_explicit(&top, ACQUIRE);
  atomic_thread_fence(SEQ_CST);
  int end = atomic_load_explicit(&bottom, ACQUIRE);
  int expected = first;
  if (first < end && atomic_compare_exchange_strong_explicit(&top, &expected, first + 1, SEQ_CST, RELAXED)) run(first);
}
void work(int id) {
  if (id == 0) {
    for (int i = 0; i < N; i++) { tasks[i] = 1; atomic_store_explicit(&bottom, i + 1, KEY); }
    for (int i = 0; i < N; i++) take();
  } else {
    for (int i = 0; i < N / 2; i++) steal();
  }
}
)";

constexpr std::string_view ring_buffer = R"(
atomic_int written;
atomic_int taken;
int cells[4];
void work(int id) {
  for (int i = 0; i < N; i++) {
    if (id == 0) {
      while (i - atomic_load_explicit(&taken, ACQUIRE) >= 4);
      cells[i % 4] = i + 1;
      atomic_store_explicit(&written, i + 1, KEY);
    } else {
      while (atomic_load_explicit(&written, ACQUIRE) <= i);
      assert(cells[i % 4] == i + 1);
      atomic_store_explicit(&taken, i + 1, RELEASE);
    }
  }
}
)";

constexpr std::string_view litmus_frame = R"(C++ {name}
#define LINK std::atomic<node*>
#define NONE nullptr
{code}threads({threads}) {{ work({id}); }}
)";

constexpr std::string_view c_frame = R"(#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#define LINK _Atomic(struct node*)
#define NONE NULL
{code}void* start(void* id) {{ work((int)(long)id); return NULL; }}
int main() {{
  pthread_t threads[{threads}];
  for (long i = 0; i < {threads}; i++) pthread_create(&threads[i], NULL, start, (void*){id});
  for (long i = 0; i < {threads}; i++) pthread_join(threads[i], NULL);
}}
)";

constexpr std::string_view orders = R"(#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define ACQ_REL memory_order_acq_rel
#define SEQ_CST memory_order_seq_cst
)";

std::string with_macros(std::string_view code, int size, bool broken) {
  return fmt::format("{}#define KEY {}\n#define N {}{}", orders, broken ? "RELAXED" : "RELEASE", size, code);
}

}  // namespace

std::string Structure::litmus_test(int size, bool broken) const {
  return fmt::format(litmus_frame, fmt::arg("name", name), fmt::arg("code", with_macros(code, size, broken)),
                     fmt::arg("threads", threads), fmt::arg("id", alike ? "0" : "tid"));
}

std::string Structure::c_program(int size, bool broken) const {
  return fmt::format(c_frame, fmt::arg("code", with_macros(code, size, broken)), fmt::arg("threads", threads),
                     fmt::arg("id", alike ? "0" : "i"));
}

constexpr std::array<Structure, 7> structures = {{
    {.name = "ttas-lock",
     .genmc_size = 5,
     .target_size = 16,
     .code = ttas_lock,
     .alike = true,
     .has_unordered_writes = true},
    {.name = "mcs-lock", .genmc_size = 5, .target_size = 6, .code = mcs_lock},
    {.name = "treiber-stack", .genmc_size = 3, .target_size = 4, .code = treiber_stack},
    {.name = "linked-queue", .genmc_size = 7, .target_size = 8, .code = linked_queue},
    {.name = "bounded-queue", .genmc_size = 5, .target_size = 6, .code = bounded_queue, .alike = true},
    {.name = "stealing-deque", .genmc_size = 5, .target_size = 6, .code = stealing_deque, .threads = "3"},
    {.name = "ring-buffer", .genmc_size = 8, .target_size = 28, .code = ring_buffer, .threads = "2"},
}};

}  // namespace fenceline::bench
