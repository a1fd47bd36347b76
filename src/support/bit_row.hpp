#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace fenceline {

using Word = std::uint64_t;

/// The bit that stands for a number, in its word.
constexpr Word bit_of(std::size_t index) { return Word{1} << (index % 64); }

/// A view of a set of numbers, with a bit for each. `words` start at the word `first`, and all others are 0.
struct BitRow {
  std::span<const Word> words;
  std::size_t first = 0;

  [[nodiscard]] std::size_t end() const { return first + words.size(); }
  [[nodiscard]] Word word(std::size_t w) const { return w - first < words.size() ? words[w - first] : 0; }

  /// The same set, without words of 0 at either end.
  [[nodiscard]] BitRow trimmed() const {
    std::size_t begin = 0;
    std::size_t stop = words.size();
    while (stop > 0 && words[stop - 1] == 0) --stop;
    while (begin < stop && words[begin] == 0) ++begin;
    return {words.subspan(begin, stop - begin), stop == 0 ? 0 : first + begin};
  }
  [[nodiscard]] bool empty() const {
    return std::ranges::none_of(words, [](Word bits) { return bits != 0; });
  }
  [[nodiscard]] std::size_t count() const {
    std::size_t total = 0;
    for (const Word bits : words) total += bits == 0 ? 0 : std::popcount(bits);
    return total;
  }
  [[nodiscard]] bool intersects(BitRow other) const {
    for (std::size_t w = std::max(first, other.first); w < std::min(end(), other.end()); ++w) {
      if ((words[w - first] & other.words[w - other.first]) != 0) return true;
    }
    return false;
  }
  [[nodiscard]] bool within(BitRow other) const {
    for (std::size_t w = 0; w < words.size(); ++w) {
      if ((words[w] & ~other.word(first + w)) != 0) return false;
    }
    return true;
  }
  /// Adds its members to `set`, whose words start at word 0.
  void add_to(std::span<Word> set) const {
    for (std::size_t w = 0; w < words.size(); ++w) set[first + w] |= words[w];
  }
};

/// Calls `visit` with each member, lowest first.
template <typename Visit>
void for_each_bit(BitRow row, const Visit& visit) {
  for (std::size_t w = 0; w < row.words.size(); ++w) {
    for (Word bits = row.words[w]; bits != 0; bits &= bits - 1)
      visit((row.first + w) * 64 + std::countr_zero(bits));
  }
}
template <typename Visit>
void for_each_bit(std::span<const Word> words, const Visit& visit) {
  for_each_bit(BitRow{words}, visit);
}

}  // namespace fenceline
