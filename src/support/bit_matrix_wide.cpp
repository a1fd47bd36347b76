// Up to 64 events, a row is one word, and plain loops are fastest. Past that, the relations of a memory model
// are dense but regular: one row often contains the next, as in program order. The "wide" forms of sequence
// and closure use that to do a few row operations for each row, where a plain loop does one for each edge.
// The wide forms also serve the large matrices, whose rows are `SharedRows`.

#include <algorithm>
#include <array>

#include "support/bit_matrix.hpp"

namespace fenceline {
namespace {

/// The first member of `row` that is not in `excluded`.
inline std::optional<std::size_t> first_bit(BitRow row, std::span<const Word> excluded) {
  for (std::size_t w = 0; w < row.words.size(); ++w) {
    if (const Word left = row.words[w] & ~excluded[row.first + w]; left != 0)
      return (row.first + w) * 64 + std::countr_zero(left);
  }
  return std::nullopt;
}

/// A member of `reached` that is not `done`. One whose row is closed comes first, since it settles all that
/// it reaches: on a long cycle, that is everything.
std::optional<std::size_t> next_to_follow(std::span<const Word> reached, std::span<const Word> done,
                                          std::span<const Word> unclosed) {
  for (std::size_t w = 0; w < reached.size(); ++w) {
    if (const Word left = reached[w] & ~done[w] & ~unclosed[w]; left != 0)
      return w * 64 + std::countr_zero(left);
  }
  return first_bit({reached}, done);
}

/// Transposes by swapping ever smaller blocks across the diagonal.
void transpose(std::array<Word, 64>& block) {
  Word mask = 0xFFFFFFFF;
  for (std::size_t width = 32; width != 0; width /= 2, mask ^= mask << width) {
    for (std::size_t i = 0; i < 64; i = (i + width + 1) & ~width) {
      const Word differing = ((block[i] >> width) ^ block[i + width]) & mask;
      block[i] ^= differing << width;
      block[i + width] ^= differing;
    }
  }
}

}  // namespace

void BitMatrix::assign_wide_sequence(const BitMatrix& first, const BitMatrix& second) {
  reset(first.size_);
  std::vector<Word> middles(words_);
  std::vector<Word> ends(is_large() ? words_ : 0);
  for (std::size_t i = 0; i < second.size_; ++i) {
    if (!second.row(i).empty()) middles[i / 64] |= bit_of(i);
    if (is_large()) second.row(i).add_to(ends);
  }
  // The other rows of the result stay empty.
  std::vector<std::size_t> starts;
  starts.reserve(size_);
  for (std::size_t i = 0; i < first.size_; ++i) {
    if (first.row(i).intersects({middles})) starts.push_back(i);
  }
  // A row that contains the one before it can start from that one's result, so go the way that rows grow.
  const auto contains = [&](std::size_t outer, std::size_t inner) {
    return first.row(inner).within(first.row(outer));
  };
  std::ptrdiff_t growth = 0;
  for (std::size_t i = 1; i < starts.size(); ++i)
    growth += static_cast<int>(contains(starts[i], starts[i - 1])) -
              static_cast<int>(contains(starts[i - 1], starts[i]));
  if (growth <= 0) std::ranges::reverse(starts);

  SharedRows::Maker maker;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t from = starts[i];
    const bool reuses = i > 0 && contains(from, starts[i - 1]);
    const BitRow steps = first.row(from);
    const BitRow followed = reuses ? first.row(starts[i - 1]) : BitRow();
    const std::span<Word> reached = edit_row(from);
    if (reuses) row(starts[i - 1]).add_to(reached);
    for (std::size_t w = steps.first; w < steps.end(); ++w) {
      Word via = steps.word(w) & middles[w] & ~followed.word(w);
      // Dense relations soon reach all that there is to reach.
      if (is_large() && std::popcount(via) > 8 && BitRow{ends}.within({reached})) break;
      for (; via != 0; via &= via - 1) second.row(w * 64 + std::countr_zero(via)).add_to(reached);
    }
    pack(from, maker);
  }
}

void BitMatrix::assign_wide_inverse(const BitMatrix& relation) {
  SharedRows::Maker maker;
  std::array<Word, 64> block{};
  for (std::size_t across = 0; across < words_; ++across) {
    const std::size_t rows = std::min<std::size_t>(64, size_ - across * 64);
    for (std::size_t down = 0; down < words_; ++down) {
      Word any = 0;
      for (std::size_t i = 0; i < 64; ++i)
        any |= block[i] = down * 64 + i < size_ ? relation.word(down * 64 + i, across) : 0;
      if (any == 0) continue;
      transpose(block);
      for (std::size_t i = 0; i < rows; ++i) {
        if (block[i] != 0) edit_row(across * 64 + i)[down] = block[i];
      }
    }
    for (std::size_t i = 0; i < rows; ++i) pack(across * 64 + i, maker);
  }
}

std::vector<std::size_t> BitMatrix::post_order() const {
  std::vector<std::size_t> order;
  std::vector<std::size_t> stack;
  std::vector<Word> seen(words_);
  for (std::size_t root = 0; root < size_; ++root) {
    if ((seen[root / 64] & bit_of(root)) == 0) stack.push_back(root);
    while (!stack.empty()) {
      seen[stack.back() / 64] |= bit_of(stack.back());
      if (const auto next = first_bit(row(stack.back()), seen)) {
        stack.push_back(*next);
      } else {
        order.push_back(stack.back());
        stack.pop_back();
      }
    }
  }
  return order;
}

void BitMatrix::assign_wide_closure(const BitMatrix& relation) {
  *this = relation;
  std::vector<Word> unclosed(words_, ~Word{0});
  std::vector<Word> done(words_);
  SharedRows::Maker maker;
  for (const std::size_t from : relation.post_order()) {
    if (!row(from).empty()) {
      std::ranges::fill(done, 0);
      const std::span<Word> reached = edit_row(from);
      while (const auto via = next_to_follow(reached, done, unclosed)) {
        row(*via).add_to(reached);
        done[*via / 64] |= bit_of(*via);
        if ((unclosed[*via / 64] & bit_of(*via)) == 0) row(*via).add_to(done);
      }
      pack(from, maker);
    }
    unclosed[from / 64] &= ~bit_of(from);
  }
}

}  // namespace fenceline
