std::atomic<int> counter{5};
std::atomic<uint8_t> small(255);
std::atomic<int> top = INT_MAX;
std::atomic_flag flag = ATOMIC_FLAG_INIT;
int plain = 1;
std::mutex first, second;
pthread_mutex_t posix = PTHREAD_MUTEX_INITIALIZER;
mtx_t standard;
void run() {
  SHOW(counter.fetch_add(2));
  SHOW(counter.fetch_or(9, std::memory_order_relaxed));
  SHOW(counter++);
  SHOW(counter &= 17);
  SHOW(++small);
  SHOW(++top);
  int expected = 1;
  SHOW(counter.compare_exchange_strong(expected, 3));
  SHOW(expected);
  SHOW(std::atomic_compare_exchange_strong(&counter, &expected, expected + 2));
  SHOW(counter);
  SHOW(flag.test_and_set());
  SHOW(flag.test());
  std::atomic_ref<int> view(plain);
  view += 6;
  SHOW(__atomic_nand_fetch(&plain, 3, __ATOMIC_RELAXED));
  SHOW(__sync_val_compare_and_swap(&plain, -4, 1));
  SHOW(__sync_lock_test_and_set(&plain, 1));
  {
    std::unique_lock<std::mutex> guard(first, std::defer_lock);
    SHOW(guard.owns_lock());
    guard.lock();
    SHOW(bool(guard));
  }
  { std::scoped_lock both(second, first); }
  std::lock(first, second);
  std::lock_guard<std::mutex> one(first, std::adopt_lock), other(second, std::adopt_lock);
  SHOW(pthread_mutex_trylock(&posix));
  SHOW(pthread_mutex_trylock(&posix));
  SHOW(pthread_mutex_unlock(&posix) + EBUSY);
  SHOW(pthread_mutex_destroy(&posix));
  SHOW(pthread_mutex_init(&posix, NULL));
  SHOW(pthread_mutex_lock(&posix));
  SHOW(mtx_init(&standard, mtx_plain));
  SHOW(mtx_lock(&standard) + thrd_success);
  SHOW(mtx_trylock(&standard) * 10 + thrd_busy);
  auto delay = std::chrono::microseconds(1);
  delay = std::min(delay * 2, std::chrono::microseconds(8));
  std::this_thread::sleep_for(delay *= 2);
  SHOW(sched_yield());
}
