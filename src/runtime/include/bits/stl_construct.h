// C++20 lets an aggregate be initialised with parentheses, which is how `make_shared<Point>(1, 2)` and
// `emplace_back(1, 2)` work. Clang cannot do that before version 16, so these use braces for it.

#ifndef FENCELINE_STL_CONSTRUCT_H
#define FENCELINE_STL_CONSTRUCT_H

#if __cplusplus >= 202002L && !defined(__cpp_aggregate_paren_init)
#include <new>
#include <type_traits>

namespace std {

template <typename _Tp, typename... _Args>
concept __needs_braces =
    is_aggregate_v<_Tp> && !is_array_v<_Tp> && (sizeof...(_Args) > 0) && !requires(_Args && ... __args) {
  ::new _Tp(static_cast<_Args&&>(__args)...);
}
&&requires(_Args&&... __args) { _Tp{static_cast<_Args&&>(__args)...}; };

template <typename _Tp, typename... _Args>
requires __needs_braces<_Tp, _Args...>
constexpr _Tp* construct_at(_Tp* __location, _Args&&... __args) {
  return ::new ((void*)__location) _Tp{static_cast<_Args&&>(__args)...};
}

template <typename _Tp, typename... _Args>
requires __needs_braces<_Tp, _Args...>
constexpr void _Construct(_Tp* __location, _Args&&... __args) {
  std::construct_at(__location, static_cast<_Args&&>(__args)...);
}

}  // namespace std
#endif

#include_next <bits/stl_construct.h>

#endif
