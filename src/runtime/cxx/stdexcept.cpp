// The classes of <stdexcept>.
//
// defines: _ZNSt11logic_error _ZNKSt11logic_error _ZTISt11logic_error _ZTVSt11logic_error
// defines: _ZNSt13runtime_error _ZNKSt13runtime_error _ZTISt13runtime_error _ZTVSt13runtime_error
// defines: _ZNSt12domain_error _ZTISt12domain_error _ZTVSt12domain_error _ZNSt16invalid_argument
// defines: _ZTISt16invalid_argument _ZTVSt16invalid_argument _ZNSt12length_error _ZTISt12length_error
// defines: _ZTVSt12length_error _ZNSt12out_of_range _ZTISt12out_of_range _ZTVSt12out_of_range
// defines: _ZNSt11range_error _ZTISt11range_error _ZTVSt11range_error _ZNSt14overflow_error
// defines: _ZTISt14overflow_error _ZTVSt14overflow_error _ZNSt15underflow_error _ZTISt15underflow_error
// defines: _ZTVSt15underflow_error _ZSt20__throw_domain_error _ZSt24__throw_invalid_argument
// defines: _ZSt20__throw_length_error _ZSt20__throw_out_of_range _ZSt19__throw_range_error
// defines: _ZSt22__throw_overflow_error _ZSt23__throw_underflow_error _ZSt19__throw_logic_error
// defines: _ZSt21__throw_runtime_error _ZSt24__throw_out_of_range_fmt _ZNSt12__cow_string

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "services.h"

namespace std {

// The real library shares the text between copies, with an atomic count. Here each has its own.
__cow_string::__cow_string() : _M_p(strdup("")) {}
__cow_string::__cow_string(const char* text, size_t size) : _M_p(strndup(text, size)) {}
__cow_string::__cow_string(const string& text) : _M_p(strdup(text.c_str())) {}
__cow_string::__cow_string(const __cow_string& other) noexcept : _M_p(strdup(other._M_p)) {}
__cow_string::__cow_string(__cow_string&& other) noexcept : _M_p(strdup(other._M_p)) {}
__cow_string::~__cow_string() { free(const_cast<char*>(_M_p)); }

__cow_string& __cow_string::operator=(__cow_string&& other) noexcept {
  swap(_M_p, other._M_p);
  return *this;
}

__cow_string& __cow_string::operator=(const __cow_string& other) noexcept {
  return *this = __cow_string(other);
}

#define ROOT_ERROR(Error)                                          \
  Error::Error(const string& text) : _M_msg(text) {}               \
  Error::Error(const char* text) : _M_msg(text, strlen(text)) {}   \
  Error::Error(const Error&) noexcept = default;                   \
  Error::Error(Error&&) noexcept = default;                        \
  Error& Error::operator=(const Error&) noexcept = default;        \
  Error& Error::operator=(Error&&) noexcept = default;             \
  Error::~Error() noexcept = default;                              \
  const char* Error::what() const noexcept { return _M_msg._M_p; } \
  void __throw_##Error(const char* text) { throw Error(text); }

#define DERIVED_ERROR(Error, Base)                 \
  Error::Error(const string& text) : Base(text) {} \
  Error::Error(const char* text) : Base(text) {}   \
  Error::~Error() noexcept = default;              \
  void __throw_##Error(const char* text) { throw Error(text); }

ROOT_ERROR(logic_error)
ROOT_ERROR(runtime_error)
DERIVED_ERROR(domain_error, logic_error)
DERIVED_ERROR(invalid_argument, logic_error)
DERIVED_ERROR(length_error, logic_error)
DERIVED_ERROR(out_of_range, logic_error)
DERIVED_ERROR(range_error, runtime_error)
DERIVED_ERROR(overflow_error, runtime_error)
DERIVED_ERROR(underflow_error, runtime_error)

void __throw_out_of_range_fmt(const char* format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  throw out_of_range(text);
}

}  // namespace std
