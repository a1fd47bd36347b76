#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace fenceline {

using Word = std::uint64_t;

/// Calls `visit` with the index of each set bit, lowest first.
template <typename Visit>
void for_each_bit(std::span<const Word> words, const Visit& visit) {
  for (std::size_t w = 0; w < words.size(); ++w) {
    for (Word bits = words[w]; bits != 0; bits &= bits - 1) visit(w * 64 + std::countr_zero(bits));
  }
}

/// A relation over `size()` elements, with a row of machine words for each element. A set is stored as the
/// relation of its members with themselves.
///
/// The `assign_` operations overwrite this matrix and reuse its storage, so a loop that keeps its matrices
/// allocates nothing. Their operands must have one size, and must not be this matrix.
class BitMatrix {
 public:
  BitMatrix() = default;
  explicit BitMatrix(std::size_t size) { reset(size); }
  static BitMatrix identity(std::size_t size);
  static BitMatrix full(std::size_t size);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The number of words in all its rows, which is about the cost of a simple operation on it.
  [[nodiscard]] std::size_t words() const { return bits_.size(); }
  [[nodiscard]] std::span<const Word> row(std::size_t from) const {
    return {bits_.data() + from * words_, words_};
  }
  [[nodiscard]] std::span<Word> row(std::size_t from) { return {bits_.data() + from * words_, words_}; }

  [[nodiscard]] bool has(std::size_t from, std::size_t to) const {
    return ((bits_[from * words_ + to / 64] >> (to % 64)) & 1) != 0;
  }
  void add(std::size_t from, std::size_t to) { bits_[from * words_ + to / 64] |= Word{1} << (to % 64); }
  void remove(std::size_t from, std::size_t to) { bits_[from * words_ + to / 64] &= ~(Word{1} << (to % 64)); }
  /// Adds the row `source` of `other` to the row `from`.
  void add_row(std::size_t from, const BitMatrix& other, std::size_t source) {
    const std::span<Word> target = row(from);
    const std::span<const Word> added = other.row(source);
    for (std::size_t w = 0; w < target.size(); ++w) target[w] |= added[w];
  }
  /// Makes it the empty relation over `size` elements.
  void reset(std::size_t size);

  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(bits_, [](Word word) { return word == 0; });
  }
  /// The number of its pairs.
  [[nodiscard]] std::size_t count() const;
  /// The number of its pairs that start at `from`.
  [[nodiscard]] std::size_t count(std::size_t from) const;
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> first() const;
  [[nodiscard]] bool intersects(const BitMatrix& other) const;
  [[nodiscard]] bool within(const BitMatrix& other) const;
  /// The elements of a shortest path of at least one edge, with both ends. It is empty if there is no path.
  [[nodiscard]] std::vector<std::size_t> shortest_path(std::size_t from, std::size_t to) const;
  friend bool operator==(const BitMatrix&, const BitMatrix&) = default;

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t from = 0; from < size_; ++from) {
      for_each_bit(row(from), [&](std::size_t to) { visit(from, to); });
    }
  }

  BitMatrix& operator|=(const BitMatrix& other);
  BitMatrix& operator&=(const BitMatrix& other);
  BitMatrix& operator-=(const BitMatrix& other);
  friend BitMatrix operator|(BitMatrix left, const BitMatrix& right) { return std::move(left |= right); }
  friend BitMatrix operator&(BitMatrix left, const BitMatrix& right) { return std::move(left &= right); }
  friend BitMatrix operator-(BitMatrix left, const BitMatrix& right) { return std::move(left -= right); }
  [[nodiscard]] BitMatrix inverse() const;
  [[nodiscard]] BitMatrix closure() const;
  [[nodiscard]] BitMatrix then(const BitMatrix& second) const;

  void assign_union(const BitMatrix& left, const BitMatrix& right);
  void assign_intersection(const BitMatrix& left, const BitMatrix& right);
  void assign_difference(const BitMatrix& left, const BitMatrix& right);
  void assign_sequence(const BitMatrix& first, const BitMatrix& second);
  /// `relation ; set`, faster than the general form.
  void assign_restricted(const BitMatrix& relation, const BitMatrix& set);
  /// Becomes the pairs of `universe` that it lacks.
  void assign_complement_in(const BitMatrix& universe);
  void assign_inverse(const BitMatrix& relation);
  /// The transitive closure.
  void assign_closure(const BitMatrix& relation);
  void assign_product(const BitMatrix& from_set, const BitMatrix& to_set);
  void assign_domain(const BitMatrix& relation);
  void assign_range(const BitMatrix& relation);

 private:
  /// Sets the size, and may leave any pairs in it. A matrix that was moved from has a size but no words.
  void resize(std::size_t size) {
    if (size != size_ || bits_.empty()) reset(size);
  }
  /// Sets each word to `operation` of the same words of `left` and `right`, which may be this matrix.
  template <typename Operation>
  void combine(const BitMatrix& left, const BitMatrix& right, Operation operation);
  /// The members of this set among the 64 elements that word `w` of a row stands for.
  [[nodiscard]] Word diagonal(std::size_t w) const;
  [[nodiscard]] std::vector<std::size_t> post_order() const;
  void assign_wide_sequence(const BitMatrix& first, const BitMatrix& second);
  void assign_wide_closure(const BitMatrix& relation);

  // These two are narrower than `Word`, so the compiler knows that a write to a row cannot change them.
  std::uint32_t size_ = 0;
  /// The number of words in a row.
  std::uint32_t words_ = 0;
  std::vector<Word> bits_;
};

}  // namespace fenceline
