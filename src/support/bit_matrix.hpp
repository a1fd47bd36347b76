#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "support/shared_rows.hpp"

namespace fenceline {

/// A relation over `size()` elements, with a row of machine words for each element. A set is stored as the
/// relation of its members with themselves.
///
/// The `assign_` operations overwrite this matrix and reuse its storage, so a loop that keeps its matrices
/// allocates nothing, unless they are large. Their operands must have one size, and must not be this matrix.
class BitMatrix {
 public:
  /// Over more elements than this, a matrix is "large", and keeps its rows as `SharedRows`.
  static constexpr std::size_t largest_plain = 4096;

  BitMatrix() = default;
  explicit BitMatrix(std::size_t size) { reset(size); }
  BitMatrix(const BitMatrix& other) : size_(other.size_), words_(other.words_), bits_(other.bits_) {
    if (other.is_large()) copy_shared(other);
  }
  BitMatrix& operator=(const BitMatrix& other) {
    size_ = other.size_;
    words_ = other.words_;
    bits_ = other.bits_;
    if (shared_ != other.shared_) copy_shared(other);
    return *this;
  }
  BitMatrix(BitMatrix&&) = default;
  BitMatrix& operator=(BitMatrix&&) = default;
  ~BitMatrix() = default;

  static BitMatrix identity(std::size_t size);
  static BitMatrix full(std::size_t size);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The number of words in all its rows, which is about the cost of a simple operation on it.
  [[nodiscard]] std::size_t words() const { return std::size_t{size_} * words_; }
  /// The memory that it takes.
  [[nodiscard]] std::size_t bytes() const {
    return is_large() ? shared_->bytes() : bits_.size() * sizeof(Word);
  }
  /// Valid until that row is changed.
  [[nodiscard]] BitRow row(std::size_t from) const {
    return is_large() ? shared_->row(from) : BitRow{{bits_.data() + from * words_, words_}};
  }
  /// All the words of a row, to be changed at once.
  [[nodiscard]] std::span<Word> edit_row(std::size_t from) {
    return is_large() ? shared_->edit(from, 0, words_) : std::span(bits_.data() + from * words_, words_);
  }

  [[nodiscard]] bool has(std::size_t from, std::size_t to) const {
    return ((word(from, to / 64) >> (to % 64)) & 1) != 0;
  }
  void add(std::size_t from, std::size_t to) { edit_word(from, to / 64) |= Word{1} << (to % 64); }
  void remove(std::size_t from, std::size_t to) {
    if (!is_large() || has(from, to)) edit_word(from, to / 64) &= ~(Word{1} << (to % 64));
  }
  /// Adds the row `source` of `other` to the row `from`.
  void add_row(std::size_t from, const BitMatrix& other, std::size_t source) {
    if (is_large()) return shared_->add_row(from, *other.shared_, source);
    other.row(source).add_to(edit_row(from));
  }
  /// Relates the elements that have equal keys, each to itself too. Each also gets the pairs that the first
  /// with its key had.
  template <typename Key>
  void add_equal_keys(std::vector<std::pair<Key, std::size_t>> keyed) {
    std::ranges::sort(keyed);
    for (auto first = keyed.begin(); first != keyed.end();) {
      auto end = first;
      for (; end != keyed.end() && end->first == first->first; ++end) add(first->second, end->second);
      for (auto other = first + 1; other != end; ++other) add_row(other->second, *this, first->second);
      first = end;
    }
  }
  /// Makes it the empty relation over `size` elements.
  void reset(std::size_t size);

  [[nodiscard]] bool empty() const {
    return is_large() ? shared_->empty() : std::ranges::all_of(bits_, [](Word word) { return word == 0; });
  }
  /// The number of its pairs.
  [[nodiscard]] std::size_t count() const;
  /// The number of its pairs that start at `from`.
  [[nodiscard]] std::size_t count(std::size_t from) const { return row(from).count(); }
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> first() const;
  [[nodiscard]] bool intersects(const BitMatrix& other) const;
  [[nodiscard]] bool within(const BitMatrix& other) const;
  /// The elements of a shortest path of at least one edge, with both ends. It is empty if there is no path.
  [[nodiscard]] std::vector<std::size_t> shortest_path(std::size_t from, std::size_t to) const;
  friend bool operator==(const BitMatrix& left, const BitMatrix& right) {
    if (left.is_large() && right.is_large()) return *left.shared_ == *right.shared_;
    return left.size_ == right.size_ && left.bits_ == right.bits_;
  }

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
  /// It is not inline, which keeps the destructor of a matrix small enough to be.
  struct Delete {
    void operator()(SharedRows* rows) const;
  };

  [[nodiscard]] bool is_large() const { return shared_ != nullptr; }
  [[nodiscard]] Word word(std::size_t from, std::size_t w) const {
    if (is_large()) [[unlikely]]
      return shared_->word(from, w);
    return bits_[from * words_ + w];
  }
  Word& edit_word(std::size_t from, std::size_t w) {
    if (is_large()) [[unlikely]]
      return shared_->edit(from, w, w + 1)[0];
    return bits_[from * words_ + w];
  }
  void copy_shared(const BitMatrix& other);
  /// To be called when a row that has been edited is complete.
  void pack(std::size_t from, SharedRows::Maker& maker) {
    if (is_large()) shared_->pack(from, maker);
  }
  /// Sets the size, and may leave any pairs in it. A matrix that was moved from has a size but no words.
  void resize(std::size_t size) {
    if (size != size_ || bits_.empty()) reset(size);
  }
  /// Sets each word to an operation on the same words of `left` and `right`, which may be this matrix.
  template <SharedRows::Operation Which>
  void combine(const BitMatrix& left, const BitMatrix& right);
  /// The members of this set among the 64 elements that word `w` of a row stands for.
  [[nodiscard]] Word diagonal(std::size_t w) const;
  /// Of a large matrix: becomes the pairs from every element to the members of `set`.
  void assign_all_to(const BitMatrix& set);
  [[nodiscard]] std::vector<std::size_t> post_order() const;
  void assign_wide_sequence(const BitMatrix& first, const BitMatrix& second);
  void assign_wide_inverse(const BitMatrix& relation);
  void assign_wide_closure(const BitMatrix& relation);

  // These two are narrower than `Word`, so the compiler knows that a write to a row cannot change them.
  std::uint32_t size_ = 0;
  /// The number of words in a row.
  std::uint32_t words_ = 0;
  /// One of these two has the rows, and the other is empty.
  std::vector<Word> bits_;
  std::unique_ptr<SharedRows, Delete> shared_;
};

}  // namespace fenceline
