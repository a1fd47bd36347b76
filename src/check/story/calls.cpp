#include "check/story/calls.hpp"

#include <algorithm>
#include <array>

#include "check/story/stacks.hpp"

namespace fenceline::checks::story {
namespace {

using enum Call::Kind;

constexpr auto known_calls = std::to_array<Call>({
    {Lock, "locks {}", "waits to lock {}",
     "pthread_mutex_lock pthread_spin_lock pthread_rwlock_wrlock mtx_lock Mutex::lock RwLock::write"},
    {Lock, "locks {} for reading", "waits to lock {} for reading",
     "pthread_rwlock_rdlock fenceline_lock_shared RwLock::read"},
    {TryLock, "locks {}", "keeps trying to lock {}",
     "pthread_mutex_trylock fenceline_mutex_try_lock pthread_mutex_timedlock pthread_spin_trylock "
     "pthread_rwlock_trywrlock pthread_rwlock_timedwrlock pthread_rwlock_clockwrlock "
     "fenceline_try_lock_alone "
     "Mutex::try_lock RwLock::try_write"},
    {TryLock, "locks {} for reading", "keeps trying to lock {} for reading",
     "pthread_rwlock_tryrdlock pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock "
     "fenceline_try_lock_shared "
     "RwLock::try_read"},
    {Unlock, "unlocks {}", "unlocks {}",
     "pthread_mutex_unlock pthread_spin_unlock pthread_rwlock_unlock Mutex::unlock RwLock::read_unlock "
     "RwLock::write_unlock"},
    {Sleep, "waits on {}", "waits on {}",
     "pthread_cond_wait pthread_cond_timedwait cnd_wait cnd_timedwait Condvar::wait Condvar::wait_timeout"},
    {Sleep, "waits on {}", "waits on {}", "__atomic_wait_address_v futex_wait", true},
    {Notify, "notifies one waiter on {}", "notifies {}", "pthread_cond_signal notify_one"},
    {Notify, "notifies all waiters on {}", "notifies {}", "pthread_cond_broadcast notify_all"},
    {Notify, "sends a wake-up to {}", "notifies {}", "fenceline_notify"},
    {Await, "takes a permit of {}", "waits for a permit of {}", "sem_wait counting_semaphore::acquire"},
    {Await, "tries for a permit of {}", "keeps trying for a permit of {}", "fenceline_take_count"},
    {Supply, "gives a permit to {}", "gives a permit to {}", "sem_post counting_semaphore::release"},
    {Await, "passes {}", "waits at {}",
     "barrier::arrive_and_wait barrier::wait latch::wait latch::arrive_and_wait"},
    {Await, "passes a barrier", "waits at a barrier", "pthread_barrier_wait Barrier::wait"},
    {Supply, "arrives at {}", "arrives at {}", "barrier::arrive barrier::arrive_and_drop latch::count_down"},
    {Await, "enters a one-time initialisation", "waits for a one-time initialisation", "begin_once"},
    {Supply, "ends a one-time initialisation", "ends a one-time initialisation",
     "end_once __cxa_guard_release __cxa_guard_abort"},
    {Await, "gets the result of a future", "waits for a future", "_State_baseV2::wait"},
    {Await, "receives from a channel", "waits to receive from a channel",
     "Receiver::recv Receiver::recv_timeout"},
    {Supply, "sends to a channel", "waits to send to a channel", "Sender::send SyncSender::send"},
    {Await, "parks", "stays parked", "Thread::park"},
    {Supply, "unparks a thread", "unparks a thread", "Thread::unpark"},
});

const Call* call_named(const std::string& function) {
  const std::string name = "::" + without_template_arguments(function);
  for (const Call& call : known_calls) {
    for (std::string_view rest = call.functions; !rest.empty();) {
      const std::string_view end = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(end.size() + 1, rest.size()));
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
