// The exceptions of the language itself, `exception_ptr`, and the other ways to fail that need no string.
//
// defines: _ZNSt9exception _ZNKSt9exception _ZTISt9exception _ZTVSt9exception
// defines: _ZNSt9bad_alloc _ZNKSt9bad_alloc _ZTISt9bad_alloc _ZTVSt9bad_alloc
// defines: _ZNSt8bad_cast _ZNKSt8bad_cast _ZTISt8bad_cast _ZTVSt8bad_cast
// defines: _ZNSt10bad_typeid _ZNKSt10bad_typeid _ZTISt10bad_typeid _ZTVSt10bad_typeid
// defines: _ZNSt13bad_exception _ZNKSt13bad_exception _ZTISt13bad_exception _ZTVSt13bad_exception
// defines: _ZNSt20bad_array _ZNKSt20bad_array _ZTISt20bad_array _ZTVSt20bad_array
// defines: _ZNSt16nested_exception _ZTISt16nested_exception _ZTVSt16nested_exception
// defines: _ZNSt15__exception_ptr _ZNKSt15__exception_ptr _ZSt17current_exception _ZSt17rethrow_exception
// defines: _ZSt9terminate _ZSt18uncaught_exception _ZSt19uncaught_exceptions _ZSt21__glibcxx_assert_fail
// defines: _ZSt17__throw_bad_alloc _ZSt16__throw_bad_cast _ZSt18__throw_bad_typeid _ZSt28__throw_bad_array
// defines: __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array _ZTIN10__cxxabiv115__forced_unwind

#include <bits/cxxabi_forced.h>
#include <bits/functexcept.h>

#include <exception>
#include <new>
#include <typeinfo>

#include "services.h"

namespace std {

exception::~exception() noexcept = default;
bad_alloc::~bad_alloc() noexcept = default;
bad_array_new_length::~bad_array_new_length() noexcept = default;
bad_cast::~bad_cast() noexcept = default;
bad_exception::~bad_exception() noexcept = default;
bad_typeid::~bad_typeid() noexcept = default;
nested_exception::~nested_exception() noexcept = default;

const char* exception::what() const noexcept { return "std::exception"; }
const char* bad_alloc::what() const noexcept { return "std::bad_alloc"; }
const char* bad_array_new_length::what() const noexcept { return "std::bad_array_new_length"; }
const char* bad_cast::what() const noexcept { return "std::bad_cast"; }
const char* bad_exception::what() const noexcept { return "std::bad_exception"; }
const char* bad_typeid::what() const noexcept { return "std::bad_typeid"; }

void __throw_bad_alloc() { throw bad_alloc(); }
void __throw_bad_array_new_length() { throw bad_array_new_length(); }
void __throw_bad_cast() { throw bad_cast(); }
void __throw_bad_typeid() { throw bad_typeid(); }

void terminate() noexcept { fenceline_terminate(); }
bool uncaught_exception() noexcept { return fenceline_uncaught_exceptions() > 0; }
int uncaught_exceptions() noexcept { return fenceline_uncaught_exceptions(); }

/// Nearly all of the library's checks guard the use of an element or a value that is not there.
void __glibcxx_assert_fail(const char*, int, const char*, const char* condition) noexcept {
  fenceline_memory_error("breaks a precondition of the standard library: ", condition);
}

exception_ptr::exception_ptr(void* object) noexcept : _M_exception_object(object) { _M_addref(); }

void exception_ptr::_M_addref() noexcept {
  if (_M_exception_object != nullptr) fenceline_retain_exception(_M_exception_object);
}

void exception_ptr::_M_release() noexcept {
  if (_M_exception_object != nullptr) fenceline_release_exception(_M_exception_object);
}

void* exception_ptr::_M_get() const noexcept { return _M_exception_object; }

const type_info* exception_ptr::__cxa_exception_type() const noexcept {
  return static_cast<const type_info*>(fenceline_exception_type(_M_exception_object));
}

exception_ptr current_exception() noexcept { return exception_ptr(fenceline_current_exception()); }

void rethrow_exception(exception_ptr thrown) {
  if (!thrown) fenceline_fail("rethrows a null exception_ptr", nullptr);
  fenceline_throw_again(thrown._M_get());
}

}  // namespace std

/// The library's headers have handlers for it, so its type must exist.
__cxxabiv1::__forced_unwind::~__forced_unwind() noexcept = default;

extern "C" {
void __cxa_bad_cast() { throw std::bad_cast(); }
void __cxa_bad_typeid() { throw std::bad_typeid(); }
void __cxa_throw_bad_array_new_length() { throw std::bad_array_new_length(); }
}
