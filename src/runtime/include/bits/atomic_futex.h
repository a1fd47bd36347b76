// The state of a future. To wait for it is to spin on one load, which costs far fewer events than a futex.

#ifndef FENCELINE_ATOMIC_FUTEX_H
#define FENCELINE_ATOMIC_FUTEX_H

#include <bits/fenceline_timeout.h>

#include <atomic>

namespace std {

template <unsigned = 0>
class __atomic_futex_unsigned {
 public:
  explicit __atomic_futex_unsigned(unsigned __value) : _M_value(__value) {}

  unsigned _M_load(memory_order __order) { return _M_value.load(__order); }
  void _M_store_notify_all(unsigned __value, memory_order __order) { _M_value.store(__value, __order); }

  void _M_load_when_equal(unsigned __value, memory_order __order) {
    while (_M_load(__order) != __value) continue;
  }

  /// One look is enough: to wait and then see the value is the same as to look later.
  template <typename _Time>
  bool _M_load_when_equal_until(unsigned __value, memory_order __order, const _Time& __time) {
    if (_M_load(__order) == __value) return true;
    std::__fenceline_time_out(__time);
    return false;
  }

  template <typename _Time>
  bool _M_load_when_equal_for(unsigned __value, memory_order __order, const _Time& __time) {
    return _M_load_when_equal_until(__value, __order, __time);
  }

 private:
  atomic<unsigned> _M_value;
};

}  // namespace std

#endif
