// The exception of `std::function`.
//
// defines: _ZNSt17bad_function_call _ZNKSt17bad_function_call _ZTISt17bad_function_call
// defines: _ZTVSt17bad_function_call _ZSt25__throw_bad_function_call

#include <bits/std_function.h>

namespace std {

bad_function_call::~bad_function_call() noexcept = default;
const char* bad_function_call::what() const noexcept { return "bad_function_call"; }
void __throw_bad_function_call() { throw bad_function_call(); }

}  // namespace std
