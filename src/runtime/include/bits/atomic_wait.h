// `atomic::wait` and `notify`, as [atomics.wait] has them. The library's own go through a table that
// unrelated objects share, with seq_cst operations, and so would hide races and lost wake-ups.

#ifndef FENCELINE_ATOMIC_WAIT_H
#define FENCELINE_ATOMIC_WAIT_H

#include <bits/c++config.h>

// Later releases wait in the compiled library, which is refused by name.
#if _GLIBCXX_RELEASE > 15
#include_next <bits/atomic_wait.h>
#else

#define __atomic_wait_address_v __library_wait_address_v
#define __atomic_notify_address __library_notify_address
#include_next <bits/atomic_wait.h>
#undef __atomic_wait_address_v
#undef __atomic_notify_address

#include <bits/fenceline_waiting.h>

namespace std {

template <typename _Tp>
bool __fenceline_same_value(_Tp __first, _Tp __second) noexcept {
  if constexpr (__is_integral(_Tp) || __is_pointer(_Tp))
    return __first == __second;
  else
    return __builtin_memcmp(__builtin_addressof(__first), __builtin_addressof(__second), sizeof(_Tp)) == 0;
}

/// A wake-up for no reason only leads to another load, which might as well have been the first.
template <typename _Tp, typename _Load>
void __atomic_wait_address_v(const _Tp* __address, _Tp __old, _Load __load) noexcept {
  while (std::__fenceline_same_value<_Tp>(__load(), __old)) {
    fenceline_enlist(__address);
    // The execution in which the first load saw the new value stands for this one.
    if (!std::__fenceline_same_value<_Tp>(__load(), __old)) fenceline_discard();
    fenceline_sleep(__address);
  }
}

template <typename _Tp>
void __atomic_notify_address(const _Tp* __address, bool __all) noexcept {
  fenceline_notify(__address, __all ? __INT_MAX__ : 1);
}

}  // namespace std

#endif
#endif
