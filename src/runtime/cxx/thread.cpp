// `std::thread`.
//
// defines: _ZNSt6thread _ZTINSt6thread _ZTVNSt6thread

#include <bits/functexcept.h>
#include <bits/std_thread.h>
#include <sys/sysinfo.h>

#include <cerrno>

#include "services.h"

namespace std {
namespace {

void* run_thread(void* state) {
  thread::_State_ptr(static_cast<thread::_State*>(state))->_M_run();
  return nullptr;
}

}  // namespace

thread::_State::~_State() = default;

void thread::_M_start_thread(_State_ptr state, void (*)()) {
  // The completion of the constructor synchronizes with the start ([thread.thread.constr]), so the id is set
  // first.
  const unsigned long handle = fenceline_reserve_thread();
  _M_id = id(handle);
  fenceline_start_thread(handle, run_thread, state.release());
}

void thread::join() {
  if (const int error = joinable() ? pthread_join(_M_id._M_thread, nullptr) : EINVAL)
    __throw_system_error(error);
  _M_id = id();
}

void thread::detach() {
  if (const int error = joinable() ? pthread_detach(_M_id._M_thread) : EINVAL) __throw_system_error(error);
  _M_id = id();
}

unsigned thread::hardware_concurrency() noexcept { return get_nprocs(); }

}  // namespace std
