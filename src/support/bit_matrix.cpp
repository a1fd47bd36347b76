// Up to 64 events, a row is one word, and plain loops are fastest. Past that, the relations of a memory model
// are dense but regular: one row often contains the next, as in program order. The "wide" forms of sequence
// and closure use that to do a few row operations for each row, where a plain loop does one for each edge.

#include "support/bit_matrix.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace fenceline {
namespace {

constexpr Word bit(std::size_t index) { return Word{1} << (index % 64); }

constexpr auto and_not = [](Word kept, Word removed) { return kept & ~removed; };

std::optional<std::size_t> first_bit(std::span<const Word> words, std::span<const Word> excluded) {
  for (std::size_t w = 0; w < words.size(); ++w) {
    if (const Word left = words[w] & ~excluded[w]; left != 0) return w * 64 + std::countr_zero(left);
  }
  return std::nullopt;
}

/// Whether two rows have a bit in common.
bool overlap(std::span<const Word> first, std::span<const Word> second) {
  for (std::size_t w = 0; w < first.size(); ++w) {
    if ((first[w] & second[w]) != 0) return true;
  }
  return false;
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

BitMatrix BitMatrix::identity(std::size_t size) {
  BitMatrix result(size);
  for (std::size_t i = 0; i < size; ++i) result.add(i, i);
  return result;
}

BitMatrix BitMatrix::full(std::size_t size) {
  const BitMatrix all = identity(size);
  BitMatrix result;
  result.assign_product(all, all);
  return result;
}

void BitMatrix::reset(std::size_t size) {
  size_ = size;
  words_ = (size + 63) / 64;
  bits_.assign(size * words_, 0);
}

std::size_t BitMatrix::count() const {
  std::size_t total = 0;
  for (const Word word : bits_) total += word == 0 ? 0 : std::popcount(word);
  return total;
}

std::size_t BitMatrix::count(std::size_t from) const {
  std::size_t total = 0;
  for (const Word word : row(from)) total += word == 0 ? 0 : std::popcount(word);
  return total;
}

std::optional<std::pair<std::size_t, std::size_t>> BitMatrix::first() const {
  for (std::size_t i = 0; i < bits_.size(); ++i) {
    if (bits_[i] != 0) return std::pair(i / words_, i % words_ * 64 + std::countr_zero(bits_[i]));
  }
  return std::nullopt;
}

bool BitMatrix::intersects(const BitMatrix& other) const {
  Word any = 0;
  for (std::size_t i = 0; i < bits_.size(); ++i) any |= bits_[i] & other.bits_[i];
  return any != 0;
}

bool BitMatrix::within(const BitMatrix& other) const {
  Word any = 0;
  for (std::size_t i = 0; i < bits_.size(); ++i) any |= bits_[i] & ~other.bits_[i];
  return any == 0;
}

std::vector<std::size_t> BitMatrix::shortest_path(std::size_t from, std::size_t to) const {
  if (has(from, to)) return {from, to};
  struct Visit {
    std::size_t element;
    std::size_t parent;
  };
  std::vector<Visit> queue = {{from, 0}};
  std::vector<Word> seen(words_);
  seen[from / 64] = bit(from);
  for (std::size_t at = 0; at < queue.size(); ++at) {
    while (const auto next = first_bit(row(queue[at].element), seen)) {
      seen[*next / 64] |= bit(*next);
      queue.push_back({*next, at});
      if (!has(*next, to)) continue;
      std::vector<std::size_t> path = {to};
      for (std::size_t back = queue.size() - 1; back != 0; back = queue[back].parent)
        path.push_back(queue[back].element);
      path.push_back(from);
      std::ranges::reverse(path);
      return path;
    }
  }
  return {};
}

template <typename Operation>
void BitMatrix::combine(const BitMatrix& left, const BitMatrix& right, Operation operation) {
  std::transform(left.bits_.begin(), left.bits_.end(), right.bits_.begin(), bits_.begin(), operation);
}

BitMatrix& BitMatrix::operator|=(const BitMatrix& other) {
  combine(*this, other, std::bit_or<>());
  return *this;
}

BitMatrix& BitMatrix::operator&=(const BitMatrix& other) {
  combine(*this, other, std::bit_and<>());
  return *this;
}

BitMatrix& BitMatrix::operator-=(const BitMatrix& other) {
  combine(*this, other, and_not);
  return *this;
}

void BitMatrix::assign_union(const BitMatrix& left, const BitMatrix& right) {
  resize(left.size_);
  combine(left, right, std::bit_or<>());
}

void BitMatrix::assign_intersection(const BitMatrix& left, const BitMatrix& right) {
  resize(left.size_);
  combine(left, right, std::bit_and<>());
}

void BitMatrix::assign_difference(const BitMatrix& left, const BitMatrix& right) {
  resize(left.size_);
  combine(left, right, and_not);
}

BitMatrix BitMatrix::inverse() const {
  BitMatrix result;
  result.assign_inverse(*this);
  return result;
}

BitMatrix BitMatrix::closure() const {
  BitMatrix result;
  result.assign_closure(*this);
  return result;
}

BitMatrix BitMatrix::then(const BitMatrix& second) const {
  BitMatrix result;
  result.assign_sequence(*this, second);
  return result;
}

Word BitMatrix::diagonal(std::size_t w) const {
  Word result = 0;
  for (std::size_t i = w * 64; i < std::min<std::size_t>(size_, w * 64 + 64); ++i)
    result |= bits_[i * words_ + w] & bit(i);
  return result;
}

void BitMatrix::assign_sequence(const BitMatrix& first, const BitMatrix& second) {
  if (first.words_ > 1) return assign_wide_sequence(first, second);
  resize(first.size_);
  const Word* const rows = second.bits_.data();
  // Only an element with successors in `second` can lie in the middle of a pair.
  Word middles = 0;
  for (std::size_t i = size_; i-- > 0;) middles = middles * 2 + static_cast<Word>(rows[i] != 0);
  std::transform(first.bits_.begin(), first.bits_.end(), bits_.begin(), [&](Word row) {
    Word reached = 0;
    for (Word via = row & middles; via != 0; via &= via - 1) reached |= rows[std::countr_zero(via)];
    return reached;
  });
}

void BitMatrix::assign_wide_sequence(const BitMatrix& first, const BitMatrix& second) {
  reset(first.size_);
  std::vector<Word> middles(words_);
  for (std::size_t i = 0; i < second.size_; ++i) {
    if (overlap(second.row(i), second.row(i))) middles[i / 64] |= bit(i);
  }
  // The other rows of the result stay empty.
  std::vector<std::size_t> starts;
  starts.reserve(size_);
  for (std::size_t i = 0; i < first.size_; ++i) {
    if (overlap(first.row(i), middles)) starts.push_back(i);
  }
  // A row that contains the one before it can start from that one's result, so go the way that rows grow.
  const auto contains = [&](std::size_t outer, std::size_t inner) {
    return !first_bit(first.row(inner), first.row(outer));
  };
  std::ptrdiff_t growth = 0;
  for (std::size_t i = 1; i < starts.size(); ++i)
    growth += static_cast<int>(contains(starts[i], starts[i - 1])) -
              static_cast<int>(contains(starts[i - 1], starts[i]));
  if (growth <= 0) std::ranges::reverse(starts);

  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t from = starts[i];
    const bool reuses = i > 0 && contains(from, starts[i - 1]);
    if (reuses) add_row(from, *this, starts[i - 1]);
    for (std::size_t w = 0; w < words_; ++w) {
      const Word via = first.row(from)[w] & middles[w] & (reuses ? ~first.row(starts[i - 1])[w] : ~Word{0});
      for_each_bit({&via, 1}, [&](std::size_t middle) { add_row(from, second, w * 64 + middle); });
    }
  }
}

void BitMatrix::assign_restricted(const BitMatrix& relation, const BitMatrix& set) {
  resize(relation.size_);
  for (std::size_t w = 0; w < words_; ++w) {
    const Word members = set.diagonal(w);
    for (std::size_t from = 0; from < size_; ++from) row(from)[w] = relation.row(from)[w] & members;
  }
}

void BitMatrix::assign_complement_in(const BitMatrix& universe) { combine(universe, *this, and_not); }

void BitMatrix::assign_inverse(const BitMatrix& relation) {
  reset(relation.size_);
  if (words_ == 1) {
    Word from = 1;
    for (const Word row : relation.bits_) {
      for (Word to = row; to != 0; to &= to - 1) bits_[std::countr_zero(to)] |= from;
      from <<= 1;
    }
    return;
  }
  std::array<Word, 64> block{};
  for (std::size_t down = 0; down < words_; ++down) {
    for (std::size_t across = 0; across < words_; ++across) {
      Word any = 0;
      for (std::size_t i = 0; i < 64; ++i) {
        any |= block[i] = down * 64 + i < size_ ? relation.row(down * 64 + i)[across] : 0;
      }
      if (any == 0) continue;
      transpose(block);
      for (std::size_t i = 0; i < 64 && across * 64 + i < size_; ++i) row(across * 64 + i)[down] = block[i];
    }
  }
}

void BitMatrix::assign_closure(const BitMatrix& relation) {
  if (relation.words_ > 1) return assign_wide_closure(relation);
  *this = relation;
  Word* const rows = bits_.data();
  // Most edges lead to later elements. Going from the last row up, those rows are closed already, so what
  // they reach need not be followed again.
  for (std::size_t from = size_; from-- > 0;) {
    Word reached = rows[from];
    if (reached == 0) continue;
    for (Word done = bit(from), todo = reached & ~done; todo != 0; todo = reached & ~done) {
      const auto via = static_cast<std::size_t>(std::countr_zero(todo));
      reached |= rows[via];
      done |= bit(via) | (via > from ? rows[via] : 0);
    }
    rows[from] = reached;
  }
}

std::vector<std::size_t> BitMatrix::post_order() const {
  std::vector<std::size_t> order;
  std::vector<std::size_t> stack;
  std::vector<Word> seen(words_);
  for (std::size_t root = 0; root < size_; ++root) {
    if ((seen[root / 64] & bit(root)) == 0) stack.push_back(root);
    while (!stack.empty()) {
      seen[stack.back() / 64] |= bit(stack.back());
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
  std::vector<bool> closed(size_);
  std::vector<Word> done(words_);
  for (const std::size_t from : relation.post_order()) {
    std::fill(done.begin(), done.end(), 0);
    while (const auto via = first_bit(row(from), done)) {
      add_row(from, *this, *via);
      done[*via / 64] |= bit(*via);
      if (closed[*via]) std::ranges::transform(done, row(*via), done.begin(), std::bit_or<>());
    }
    closed[from] = true;
  }
}

void BitMatrix::assign_product(const BitMatrix& from_set, const BitMatrix& to_set) {
  resize(from_set.size_);
  for (std::size_t w = 0; w < words_; ++w) {
    const Word members = to_set.diagonal(w);
    for (std::size_t from = 0; from < size_; ++from) row(from)[w] = from_set.has(from, from) ? members : 0;
  }
}

void BitMatrix::assign_domain(const BitMatrix& relation) {
  reset(relation.size_);
  for (std::size_t from = 0; from < size_; ++from) {
    if (std::ranges::any_of(relation.row(from), [](Word word) { return word != 0; })) add(from, from);
  }
}

void BitMatrix::assign_range(const BitMatrix& relation) {
  reset(relation.size_);
  for (std::size_t w = 0; w < words_; ++w) {
    Word reached = 0;
    for (std::size_t from = 0; from < size_; ++from) reached |= relation.row(from)[w];
    for_each_bit({&reached, 1}, [&](std::size_t to) { add(w * 64 + to, w * 64 + to); });
  }
}

}  // namespace fenceline
