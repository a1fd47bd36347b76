// What <future> leaves to the library. include/bits/atomic_futex.h has the waiting.
//
// defines: _ZNSt12future_error _ZNKSt12future_error _ZTISt12future_error _ZTVSt12future_error
// defines: _ZSt20__throw_future_error _ZSt15future_category _ZNSt13__future_base _ZTINSt13__future_base
// defines: _ZTVNSt13__future_base

#include <future>

#include "services.h"

namespace std {
namespace {

class FutureCategory final : public error_category {
 public:
  const char* name() const noexcept override { return "future"; }

  string message(int error) const override {
    switch (static_cast<future_errc>(error)) {
      case future_errc::future_already_retrieved:
        return "Future already retrieved";
      case future_errc::promise_already_satisfied:
        return "Promise already satisfied";
      case future_errc::no_state:
        return "No associated state";
      case future_errc::broken_promise:
        return "Broken promise";
    }
    return "Unknown error";
  }
};

[[clang::no_destroy]] constinit const FutureCategory future_errors;

}  // namespace

const error_category& future_category() noexcept { return future_errors; }

future_error::~future_error() noexcept = default;
const char* future_error::what() const noexcept { return logic_error::what(); }

void __throw_future_error(int error) { throw future_error(make_error_code(static_cast<future_errc>(error))); }

__future_base::_Result_base::_Result_base() = default;
__future_base::_Result_base::~_Result_base() = default;

// For `set_value_at_thread_exit` and its kin.

void __future_base::_State_baseV2::_Make_ready::_M_set() { fenceline_at_thread_end(_S_run, this); }

void __future_base::_State_baseV2::_Make_ready::_S_run(void* self) {
  const unique_ptr<_Make_ready> request(static_cast<_Make_ready*>(self));
  if (const auto state = request->_M_shared_state.lock())
    state->_M_status._M_store_notify_all(_Status::__ready, memory_order_release);
}

}  // namespace std
