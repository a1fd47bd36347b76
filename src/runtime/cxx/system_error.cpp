// Error categories, and `system_error`.
//
// defines: _ZNSt12system_error _ZNKSt12system_error _ZTISt12system_error _ZTVSt12system_error
// defines: _ZSt20__throw_system_error _ZNSt3_V214error_category _ZNKSt3_V214error_category
// defines: _ZTINSt3_V214error_category _ZTVNSt3_V214error_category _ZNSt3_V216generic_category
// defines: _ZNSt3_V215system_category _ZNKSt10error_code

#include <cstring>
#include <system_error>

namespace std {
namespace {

class ErrnoCategory final : public error_category {
 public:
  constexpr explicit ErrnoCategory(const char* name) : name_(name) {}
  const char* name() const noexcept override { return name_; }
  string message(int error) const override { return strerror(error); }
  error_condition default_error_condition(int error) const noexcept override {
    return {error, generic_category()};
  }

 private:
  const char* name_;
};

[[clang::no_destroy]] constinit const ErrnoCategory generic_errors("generic");
[[clang::no_destroy]] constinit const ErrnoCategory system_errors("system");

}  // namespace

inline namespace _V2 {

const error_category& generic_category() noexcept { return generic_errors; }
const error_category& system_category() noexcept { return system_errors; }

error_category::~error_category() = default;
__cow_string error_category::_M_message(int error) const { return message(error); }
error_condition error_category::default_error_condition(int error) const noexcept { return {error, *this}; }

bool error_category::equivalent(int error, const error_condition& condition) const noexcept {
  return default_error_condition(error) == condition;
}

bool error_category::equivalent(const error_code& code, int condition) const noexcept {
  return *this == code.category() && code.value() == condition;
}

}  // namespace _V2

error_condition error_code::default_error_condition() const noexcept {
  return category().default_error_condition(value());
}

system_error::~system_error() noexcept = default;

void __throw_system_error(int error) { throw system_error(error, generic_category()); }

}  // namespace std
