#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace fenceline {

/// An index with a type of its own. It reads as a number, but no other kind of id converts to it.
template <typename Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}
  template <typename Other>
  Id(Id<Other>) = delete;

  constexpr operator std::size_t() const { return index_; }

 private:
  std::uint32_t index_ = 0;
};

/// Joins lambdas into one visitor for `std::visit`.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace fenceline
