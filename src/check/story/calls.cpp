#include "check/story/calls.hpp"

#include <array>
#include <ranges>

#include "check/story/stacks.hpp"

namespace fenceline::checks::story {
namespace {

using enum Call::Kind;

constexpr auto known_calls = std::to_array<Call>({
    {Lock, "locks {}",
     "pthread_mutex_lock pthread_spin_lock pthread_rwlock_wrlock mtx_lock Mutex::lock RwLock::write"},
    {Lock, "locks {} for reading", "pthread_rwlock_rdlock RwLock::read"},
    {TryLock, "locks {}",
     "pthread_mutex_trylock pthread_mutex_timedlock pthread_mutex_clocklock pthread_spin_trylock "
     "pthread_rwlock_trywrlock pthread_rwlock_timedwrlock pthread_rwlock_clockwrlock mtx_trylock "
     "mtx_timedlock Mutex::try_lock RwLock::try_write"},
    {TryLock, "locks {} for reading",
     "pthread_rwlock_tryrdlock pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock RwLock::try_read"},
    {Unlock, "unlocks {}",
     "pthread_mutex_unlock pthread_spin_unlock pthread_rwlock_unlock mtx_unlock Mutex::unlock "
     "RwLock::read_unlock RwLock::write_unlock"},
    {Sleep, "waits on {}",
     "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait "
     "condition_variable::wait Condvar::wait Condvar::wait_timeout"},
    {Sleep, "sleeps on {}", "futex_wait __platform_wait"},
    {Notify, "notifies one waiter on {}", "pthread_cond_signal cnd_signal notify_one"},
    {Notify, "notifies all waiters on {}", "pthread_cond_broadcast cnd_broadcast notify_all"},
    {Notify, "wakes the sleepers on {}", "futex_wake"},
    {Await, "waits for a permit of {}", "sem_wait sem_timedwait sem_clockwait counting_semaphore::acquire"},
    {Supply, "gives a permit to {}", "sem_post counting_semaphore::release"},
    {Await, "waits at {}",
     "pthread_barrier_wait barrier::arrive_and_wait barrier::wait latch::wait latch::arrive_and_wait "
     "Barrier::wait"},
    {Supply, "arrives at {}", "barrier::arrive barrier::arrive_and_drop latch::count_down"},
    {Await, "receives from a channel", "Receiver::recv Receiver::recv_timeout"},
    {Supply, "sends to a channel", "Sender::send SyncSender::send"},
    {Await, "parks", "thread::park"},
    {Supply, "unparks a thread", "Thread::unpark"},
});

const Call* call_named(const std::string& function) {
  const std::string name = "::" + without_template_arguments(function);
  for (const Call& call : known_calls) {
    for (const auto word : std::views::split(call.functions, ' ')) {
      const std::string_view end(word.begin(), word.end());
      if (name.ends_with(end) && name[name.size() - end.size() - 1] == ':') return &call;
    }
  }
  return nullptr;
}

}  // namespace

Calls calls_of(const Origin* origin) {
  Calls calls;
  for (const Frame& frame : library_frames(origin)) {
    const Call* const call = call_named(frame.function);
    if (call == nullptr) continue;
    calls.told = call;
    if (call->kind <= Unlock && calls.on_lock == nullptr) calls.on_lock = call;
  }
  // A thread that has woken and wants its mutex back no longer waits to be notified.
  if (calls.on_lock != nullptr && calls.on_lock->kind == Lock && calls.told->kind == Sleep)
    calls.told = calls.on_lock;
  return calls;
}

}  // namespace fenceline::checks::story
