// What `shared_ptr` leaves to the library.
//
// defines: _ZNSt12bad_weak_ptr _ZNKSt12bad_weak_ptr _ZTISt12bad_weak_ptr _ZTVSt12bad_weak_ptr
// defines: _ZNSt10_Sp_locker _ZNSt19_Sp_make_shared_tag

#include <memory>

#include "services.h"

namespace std {
namespace {

/// A `_Sp_locker` has no room for it. No code of the user's runs under the lock, so there is one at a time.
thread_local unsigned long* held_pointer_lock;

}  // namespace

bad_weak_ptr::~bad_weak_ptr() noexcept = default;
const char* bad_weak_ptr::what() const noexcept { return "bad_weak_ptr"; }

bool _Sp_make_shared_tag::_S_eq(const type_info& type) noexcept {
  return type == typeid(_Sp_make_shared_tag);
}

/// For `atomic_load(shared_ptr*)` and its kin. Each pointer has a lock of its own.
_Sp_locker::_Sp_locker(const void* pointer) noexcept {
  unsigned long* const lock = fenceline_companion(pointer);
  held_pointer_lock = lock;
  for (;;) {
    unsigned long expected = 0;
    if (__atomic_compare_exchange_n(lock, &expected, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) return;
  }
}

/// The second is the expected value of a compare-exchange, whose accesses are not atomic.
_Sp_locker::_Sp_locker(const void* pointer, const void*) noexcept : _Sp_locker(pointer) {}

_Sp_locker::~_Sp_locker() {
  __atomic_store_n(held_pointer_lock, 0, __ATOMIC_RELEASE);
  held_pointer_lock = nullptr;
}

}  // namespace std
