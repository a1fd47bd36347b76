#pragma once

#include <cstddef>
#include <cstdint>

/// The addresses of a real program. Each names an object and an offset, and is the same in every execution.
/// They stay below 2^47, since libraries keep tags in the upper bits of a pointer.
///
///     bit 46   bits 45-40   the rest
///     0        owner        20 bits of slot, 20 of offset
///     1        owner        10 bits of slot, 30 of offset
///
/// The owner is the thread that made the object, plus 1; or 0 for a global.
namespace fenceline::machine {

using Address = std::uint64_t;

inline constexpr std::size_t most_threads = 62;
/// An object fills at most half of its slot, so that a stray index seldom leads to another.
inline constexpr std::uint64_t largest_small_object = 1U << 19U;
inline constexpr std::uint64_t largest_object = 1U << 28U;
inline constexpr std::uint64_t small_slots = 1U << 20U;
inline constexpr std::uint64_t large_slots = 1U << 10U;
inline constexpr Address large_bit = Address{1} << 46U;

constexpr Address address_in_slot(std::size_t owner, std::uint64_t slot, std::uint64_t size) {
  return Address{owner} << 40U | (size <= largest_small_object ? slot << 20U : large_bit | slot << 30U);
}
constexpr std::uint64_t offset_of(Address address) {
  return address & ((address & large_bit) != 0 ? (1U << 30U) - 1 : (1U << 20U) - 1);
}
constexpr Address start_of(Address address) { return address - offset_of(address); }
constexpr std::size_t owner_of(Address address) { return address >> 40U & 63U; }

/// The upper half of the globals' slots are the routines.
constexpr Address address_of_routine(std::size_t index) {
  return address_in_slot(0, small_slots / 2 + index, 0);
}
/// A number past the last routine, if it is the address of none.
constexpr std::size_t routine_at(Address address) {
  return offset_of(address) == 0 ? (address >> 20U) - small_slots / 2 : SIZE_MAX;
}

/// Each address has a companion: a word outside all objects, which starts as 0 and never dies. The runtime
/// keeps the sleepers on a futex there.
inline constexpr Address companion_bit = Address{1} << 62U;
constexpr Address companion_of(Address address) { return companion_bit | address << 3U; }
constexpr bool is_companion(Address address) { return address >> 50U == companion_bit >> 50U; }
constexpr Address accompanied_by(Address companion) { return (companion ^ companion_bit) >> 3U; }

}  // namespace fenceline::machine
