// `std::condition_variable`, on which the headers build `condition_variable_any`.
//
// defines: _ZNSt18condition_variable _ZSt25notify_all_at_thread_exit

#include <condition_variable>

#include "services.h"

namespace std {
namespace {

struct LastNotification {
  condition_variable* condition;
  mutex* held;
};

void notify_at_end(void* request) {
  const auto [condition, held] = *static_cast<LastNotification*>(request);
  delete static_cast<LastNotification*>(request);
  // In this order the waiter may destroy both at once (LWG 3343).
  condition->notify_all();
  held->unlock();
}

}  // namespace

condition_variable::condition_variable() noexcept = default;
condition_variable::~condition_variable() noexcept = default;
void condition_variable::notify_one() noexcept { pthread_cond_signal(native_handle()); }
void condition_variable::notify_all() noexcept { pthread_cond_broadcast(native_handle()); }

void condition_variable::wait(unique_lock<mutex>& lock)
#if _GLIBCXX_RELEASE < 12
    noexcept
#endif
{
  pthread_cond_wait(native_handle(), lock.mutex()->native_handle());
}

void notify_all_at_thread_exit(condition_variable& condition, unique_lock<mutex> lock) {
  fenceline_at_thread_end(notify_at_end, new LastNotification{&condition, lock.release()});
}

}  // namespace std
