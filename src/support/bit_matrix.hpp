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

/// A relation over `size()` elements, a row of machine words for each. A set is a diagonal relation.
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
  /// Of all its rows: the cost of a simple operation on it.
  [[nodiscard]] std::size_t words() const { return bits_.size(); }
  [[nodiscard]] std::span<const Word> row(std::size_t from) const { return {&bits_[from * words_], words_}; }
  [[nodiscard]] std::span<Word> row(std::size_t from) { return {&bits_[from * words_], words_}; }

  [[nodiscard]] bool has(std::size_t from, std::size_t to) const {
    return ((bits_[from * words_ + to / 64] >> (to % 64)) & 1) != 0;
  }
  void add(std::size_t from, std::size_t to) { bits_[from * words_ + to / 64] |= Word{1} << (to % 64); }
  void remove(std::size_t from, std::size_t to) { bits_[from * words_ + to / 64] &= ~(Word{1} << (to % 64)); }
  /// Adds the row `source` of `other` to the row `from`.
  void add_row(std::size_t from, const BitMatrix& other, std::size_t source) {
    for (std::size_t w = 0; w < words_; ++w) bits_[from * words_ + w] |= other.bits_[source * words_ + w];
  }
  /// Makes it the empty relation over `size` elements.
  void reset(std::size_t size);

  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(bits_, [](Word word) { return word == 0; });
  }
  /// Its pairs; those in one row.
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t count(std::size_t from) const;
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> first() const;
  [[nodiscard]] bool intersects(const BitMatrix& other) const;
  [[nodiscard]] bool within(const BitMatrix& other) const;
  /// The elements of a path of at least one edge, ends included; or nothing if there is none.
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
  void resize(std::size_t size);
  /// The word `w` of the diagonal.
  [[nodiscard]] Word diagonal(std::size_t w) const;
  [[nodiscard]] bool row_within(std::size_t inner, std::size_t outer) const;
  [[nodiscard]] std::vector<std::size_t> post_order() const;
  void assign_wide_sequence(const BitMatrix& first, const BitMatrix& second);
  void assign_wide_closure(const BitMatrix& relation);

  std::size_t size_ = 0;
  std::size_t words_ = 0;
  std::vector<Word> bits_;
};

}  // namespace fenceline
