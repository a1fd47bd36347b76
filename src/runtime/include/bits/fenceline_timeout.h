// What a timed wait does when it gives up: it moves this thread's clock on.

#ifndef FENCELINE_TIMEOUT_H
#define FENCELINE_TIMEOUT_H

#include <bits/fenceline_waiting.h>

#if __has_include(<bits/chrono.h>)
#include <bits/chrono.h>
#else
#include <chrono>
#endif

namespace std {

template <typename _Rep, typename _Period>
void __fenceline_time_out(const chrono::duration<_Rep, _Period>& __time) {
  if (__time <= __time.zero()) return;
  // A double holds any duration. The extra nanosecond makes up for rounding down.
  const double __nanoseconds = chrono::duration<double, nano>(__time).count();
  fenceline_pass_time(__nanoseconds < 9e18 ? static_cast<long>(__nanoseconds) + 1 : __LONG_MAX__);
}

template <typename _Clock, typename _Duration>
void __fenceline_time_out(const chrono::time_point<_Clock, _Duration>& __deadline) {
  std::__fenceline_time_out(__deadline - _Clock::now());
}

}  // namespace std

#endif
