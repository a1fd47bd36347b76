#pragma once

#include <bit>
#include <cstdint>
#include <span>

/// Sets of events, as bits. All sets of one graph have the same number of blocks, and at least one.
namespace fenceline::explore {

/// Where an event is kept. A slot is used again once its event is gone, so slots say nothing of order.
using Slot = std::uint32_t;

/// The processor works on all its bits at once.
using Block = std::uint64_t __attribute__((vector_size(16)));
inline constexpr std::size_t slots_in_a_block = 128;

using Set = std::span<Block>;
using ConstSet = std::span<const Block>;

inline bool is_zero(Block block) { return (block[0] | block[1]) == 0; }

/// The block of a set that has only this slot.
inline Block block_with(Slot slot) {
  const std::uint64_t bit = std::uint64_t{1} << slot % 64;
  const std::uint64_t is_high = -static_cast<std::uint64_t>(slot / 64 % 2);
  return Block{bit & ~is_high, bit & is_high};
}

/// Calls `visit` with the index of each block.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_block(ConstSet set, const Visit& visit) {
  visit(0);
  if (set.size() == 1) [[likely]]
    return;
  for (std::size_t index = 1; index < set.size(); ++index) visit(index);
}

inline bool has(ConstSet set, Slot slot) {
  return (set[slot / slots_in_a_block][slot / 64 % 2] >> slot % 64 & 1) != 0;
}
inline void insert(Set set, Slot slot) { set[slot / slots_in_a_block] |= block_with(slot); }
inline void erase(Set set, Slot slot) { set[slot / slots_in_a_block] &= ~block_with(slot); }

inline void clear(Set set) {
  for_each_block(set, [&](std::size_t i) { set[i] = Block{}; });
}
inline void assign(Set set, ConstSet other) {
  for_each_block(set, [&](std::size_t i) { set[i] = other[i]; });
}
inline void unite(Set set, ConstSet other) {
  for_each_block(set, [&](std::size_t i) { set[i] |= other[i]; });
}
inline void intersect(Set set, ConstSet other) {
  for_each_block(set, [&](std::size_t i) { set[i] &= other[i]; });
}
inline void subtract(Set set, ConstSet other) {
  for_each_block(set, [&](std::size_t i) { set[i] &= ~other[i]; });
}
inline bool overlap(ConstSet first, ConstSet second) {
  Block common{};
  for_each_block(first, [&](std::size_t i) { common |= first[i] & second[i]; });
  return !is_zero(common);
}
inline bool is_empty(ConstSet set) { return !overlap(set, set); }

/// Calls `visit` with each slot of the set whose blocks `block_at` gives.
template <typename BlockAt, typename Visit>
[[gnu::always_inline]] inline void for_each_slot(std::size_t blocks, const BlockAt& block_at,
                                                 const Visit& visit) {
  for (std::size_t word = 0; word < 2 * blocks; ++word) {
    for (std::uint64_t bits = block_at(word / 2)[word % 2]; bits != 0; bits &= bits - 1)
      visit(static_cast<Slot>(word * 64 + std::countr_zero(bits)));
  }
}

template <typename Visit>
void for_each_slot(ConstSet set, const Visit& visit) {
  for_each_slot(
      set.size(), [&](std::size_t i) { return set[i]; }, visit);
}

template <typename Visit>
void for_each_common(ConstSet first, ConstSet second, const Visit& visit) {
  for_each_slot(
      first.size(), [&](std::size_t i) { return first[i] & second[i]; }, visit);
}

/// The highest slot of a set, or 0 if it is empty.
inline Slot highest(ConstSet set) {
  for (std::size_t word = 2 * set.size(); word-- > 0;) {
    if (const std::uint64_t bits = set[word / 2][word % 2])
      return static_cast<Slot>(word * 64 + 63 - std::countl_zero(bits));
  }
  return 0;
}

}  // namespace fenceline::explore
