#include "support/bit_matrix.hpp"

#include <algorithm>
#include <optional>

namespace fenceline {
using Operation = SharedRows::Operation;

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
  const bool is_plain = size <= largest_plain;
  bits_.assign(is_plain ? size * words_ : 0, 0);
  shared_.reset(is_plain ? nullptr : new SharedRows(size, {}));
}

void BitMatrix::copy_shared(const BitMatrix& other) {
  shared_.reset(other.is_large() ? new SharedRows(*other.shared_) : nullptr);
}

void BitMatrix::Delete::operator()(SharedRows* rows) const { delete rows; }

std::size_t BitMatrix::count() const {
  std::size_t total = BitRow{bits_}.count();
  for (std::size_t from = 0; from < size_ && is_large(); ++from) total += count(from);
  return total;
}

std::optional<std::pair<std::size_t, std::size_t>> BitMatrix::first() const {
  for (std::size_t i = 0; i < bits_.size(); ++i) {
    if (bits_[i] != 0) return std::pair(i / words_, i % words_ * 64 + std::countr_zero(bits_[i]));
  }
  for (std::size_t from = 0; from < size_ && is_large(); ++from) {
    if (row(from).empty()) continue;
    const BitRow members = row(from).trimmed();
    return std::pair(from, members.first * 64 + std::countr_zero(members.words[0]));
  }
  return std::nullopt;
}

bool BitMatrix::intersects(const BitMatrix& other) const {
  for (std::size_t from = 0; from < size_ && is_large(); ++from) {
    if (row(from).intersects(other.row(from))) return true;
  }
  Word any = 0;
  for (std::size_t i = 0; i < bits_.size(); ++i) any |= bits_[i] & other.bits_[i];
  return any != 0;
}

bool BitMatrix::within(const BitMatrix& other) const {
  for (std::size_t from = 0; from < size_ && is_large(); ++from) {
    if (!row(from).within(other.row(from))) return false;
  }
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
  const auto path_through_last = [&] {
    std::vector<std::size_t> path = {to};
    for (std::size_t back = queue.size() - 1; back != 0; back = queue[back].parent)
      path.push_back(queue[back].element);
    path.push_back(from);
    std::ranges::reverse(path);
    return path;
  };
  std::vector<Word> seen(words_);
  seen[from / 64] = bit_of(from);
  for (std::size_t at = 0; at < queue.size(); ++at) {
    const BitRow steps = row(queue[at].element);
    for (std::size_t w = steps.first; w < steps.end(); ++w) {
      for (Word fresh = steps.word(w) & ~seen[w]; fresh != 0; fresh &= fresh - 1) {
        queue.push_back({w * 64 + std::countr_zero(fresh), at});
        if (has(queue.back().element, to)) return path_through_last();
      }
      seen[w] |= steps.word(w);
    }
  }
  return {};
}

template <Operation Which>
inline void BitMatrix::combine(const BitMatrix& left, const BitMatrix& right) {
  if (is_large()) return shared_->combine(*left.shared_, *right.shared_, Which);
  std::transform(left.bits_.begin(), left.bits_.end(), right.bits_.begin(), bits_.begin(),
                 [](Word a, Word b) {
                   if constexpr (Which == Operation::Union) return a | b;
                   return a & (Which == Operation::Intersection ? b : ~b);
                 });
}

BitMatrix& BitMatrix::operator|=(const BitMatrix& other) {
  combine<Operation::Union>(*this, other);
  return *this;
}

BitMatrix& BitMatrix::operator&=(const BitMatrix& other) {
  combine<Operation::Intersection>(*this, other);
  return *this;
}

BitMatrix& BitMatrix::operator-=(const BitMatrix& other) {
  combine<Operation::Difference>(*this, other);
  return *this;
}

void BitMatrix::assign_union(const BitMatrix& left, const BitMatrix& right) {
  resize(left.size_);
  combine<Operation::Union>(left, right);
}

void BitMatrix::assign_intersection(const BitMatrix& left, const BitMatrix& right) {
  resize(left.size_);
  combine<Operation::Intersection>(left, right);
}

void BitMatrix::assign_difference(const BitMatrix& left, const BitMatrix& right) {
  resize(left.size_);
  combine<Operation::Difference>(left, right);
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
    result |= word(i, w) & bit_of(i);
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

void BitMatrix::assign_all_to(const BitMatrix& set) {
  reset(set.size_);
  std::vector<Word> members(words_);
  for (std::size_t w = 0; w < words_; ++w) members[w] = set.diagonal(w);
  *shared_ = SharedRows(size_, SharedRows::Maker().make({members}));
}

void BitMatrix::assign_restricted(const BitMatrix& relation, const BitMatrix& set) {
  if (relation.is_large()) {
    assign_all_to(set);
    return combine<Operation::Intersection>(relation, *this);
  }
  resize(relation.size_);
  for (std::size_t w = 0; w < words_; ++w) {
    const Word members = set.diagonal(w);
    for (std::size_t from = 0; from < size_; ++from)
      bits_[from * words_ + w] = relation.bits_[from * words_ + w] & members;
  }
}

void BitMatrix::assign_complement_in(const BitMatrix& universe) {
  combine<Operation::Difference>(universe, *this);
}

void BitMatrix::assign_inverse(const BitMatrix& relation) {
  reset(relation.size_);
  if (words_ > 1) return assign_wide_inverse(relation);
  Word from = 1;
  for (const Word row : relation.bits_) {
    for (Word to = row; to != 0; to &= to - 1) bits_[std::countr_zero(to)] |= from;
    from <<= 1;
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
    for (Word done = bit_of(from), todo = reached & ~done; todo != 0; todo = reached & ~done) {
      const auto via = static_cast<std::size_t>(std::countr_zero(todo));
      reached |= rows[via];
      done |= bit_of(via) | (via > from ? rows[via] : 0);
    }
    rows[from] = reached;
  }
}

void BitMatrix::assign_product(const BitMatrix& from_set, const BitMatrix& to_set) {
  if (from_set.is_large()) {
    assign_all_to(to_set);
    for (std::size_t from = 0; from < size_; ++from) {
      if (!from_set.has(from, from)) shared_->clear(from);
    }
    return;
  }
  resize(from_set.size_);
  for (std::size_t w = 0; w < words_; ++w) {
    const Word members = to_set.diagonal(w);
    for (std::size_t from = 0; from < size_; ++from)
      bits_[from * words_ + w] = from_set.has(from, from) ? members : 0;
  }
}

void BitMatrix::assign_domain(const BitMatrix& relation) {
  reset(relation.size_);
  for (std::size_t from = 0; from < size_; ++from) {
    if (!relation.row(from).empty()) add(from, from);
  }
}

void BitMatrix::assign_range(const BitMatrix& relation) {
  reset(relation.size_);
  for (std::size_t w = 0; w < words_; ++w) {
    Word reached = 0;
    for (std::size_t from = 0; from < size_; ++from) reached |= relation.word(from, w);
    for_each_bit(BitRow{{&reached, 1}, w}, [&](std::size_t to) { add(to, to); });
  }
}

}  // namespace fenceline
