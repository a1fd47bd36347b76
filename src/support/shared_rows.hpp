#pragma once

#include <memory>
#include <vector>

#include "support/bit_row.hpp"

namespace fenceline {

/// How a large `BitMatrix` stores its rows. In the relations of a memory model, most rows either stay within
/// one thread, as in program order, or are equal to many others, as in "same location". So a row keeps only
/// the words from its first member to its last, and equal rows share their words until one is changed.
class SharedRows {
 public:
  struct Row {
    std::shared_ptr<Word[]> words;  // NOLINT(*-avoid-c-arrays): one allocation holds the count and the words.
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    [[nodiscard]] BitRow view() const { return {{words.get(), count}, first}; }
  };
  /// Makes rows, and remembers recent ones so that equal rows can share their words.
  class Maker {
   public:
    Row make(BitRow members);

   private:
    std::vector<Row> recent_;
  };
  enum class Operation : std::uint8_t { Union, Intersection, Difference };

  /// `size` rows, each equal to `row`.
  SharedRows(std::size_t size, const Row& row) : rows_(size, row) {}

  [[nodiscard]] BitRow row(std::size_t from) const { return rows_[from].view(); }
  [[nodiscard]] Word word(std::size_t from, std::size_t w) const;
  /// The words from `begin` to `end` of a row, to be changed.
  std::span<Word> edit(std::size_t from, std::size_t begin, std::size_t end);
  /// Stores a row that has been edited in as little memory as it can.
  void pack(std::size_t from, Maker& maker) { rows_[from] = maker.make(rows_[from].view()); }
  void clear(std::size_t from) { rows_[from] = {}; }
  /// Adds the row `source` of `other` to the row `from`.
  void add_row(std::size_t from, const SharedRows& other, std::size_t source);
  /// All three have one size, and either operand may be this object.
  void combine(const SharedRows& left, const SharedRows& right, Operation operation);

  [[nodiscard]] bool empty() const;
  /// Its memory, with a fair part of the words that it shares.
  [[nodiscard]] std::size_t bytes() const;
  friend bool operator==(const SharedRows& left, const SharedRows& right);

 private:
  std::vector<Row> rows_;
};

}  // namespace fenceline
