#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "machine/code.hpp"

namespace fenceline::machine {

/// The number of a `Counter`, from 1.
using CounterId = std::uint8_t;
/// See `clock.cpp`.
inline constexpr CounterId time_counter = 1;

/// Stands for the reads that a value depends on, of which 0 has none. See `Flows`.
using Flow = std::uint32_t;

/// What a register of a real program holds.
struct Word {
  std::uint64_t bits = 0;
  /// The bits that come from memory that nothing has written.
  std::uint64_t unset = 0;
  /// Set if it was computed from a counter.
  CounterId counter = 0;
  /// The steps that the thread had taken after the last read of a cell that it was computed from; or 0.
  std::uint16_t read_at = 0;
  Flow flow = 0;

  /// Puts another after its first bytes.
  void append(const Word& other, std::size_t bytes) {
    bits |= other.bits << 8 * bytes;
    unset |= other.unset << 8 * bytes;
    if (counter == 0) counter = other.counter;
  }
  [[nodiscard]] Word without_first(std::size_t bytes) const {
    return {bits >> 8 * bytes, unset >> 8 * bytes, counter};
  }
};

constexpr std::uint64_t mask_of_bytes(std::size_t bytes) {
  return bytes >= 8 ? UINT64_MAX : (std::uint64_t{1} << 8 * bytes) - 1;
}

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t number) {
  hash = (hash ^ number) * 0x9E3779B97F4A7C15;
  return (hash ^ hash >> 32U) * 0xD6E8FEB86659FD93 + 1;
}

constexpr std::uint64_t mix_but_for_counters(std::uint64_t hash, const Word& word) {
  return mix(hash, word.counter != 0 ? 0x5851F42D4C957F2D : word.bits + word.unset * 0x2545F4914F6CDD1D);
}

/// The bits of an operator's result that depend on unset bits of its operands.
std::uint64_t unset_bits(const Instruction& instruction, const Word& left, const Word& right);

/// Gives each 16 bytes a number that stands for them. Any thread may use it.
class WideValues {
 public:
  using Halves = std::array<std::uint64_t, 2>;

  std::uint64_t pack(Halves halves) const;
  [[nodiscard]] Halves unpack(std::uint64_t number) const;

 private:
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::uint64_t, Halves> known_;
};

}  // namespace fenceline::machine
