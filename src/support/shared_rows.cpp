#include "support/shared_rows.hpp"

#include <algorithm>

#include "support/hash.hpp"

namespace fenceline {
namespace {

using Row = SharedRows::Row;
using Operation = SharedRows::Operation;

Row row_of_zeros(std::size_t begin, std::size_t end) {
  return {std::make_shared<Word[]>(end - begin),  // NOLINT(*-avoid-c-arrays)
          static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end - begin)};
}

bool are_equal(BitRow left, BitRow right) {
  if (left.words.data() == right.words.data() && left.first == right.first && left.end() == right.end())
    return true;
  left = left.trimmed();
  right = right.trimmed();
  return left.first == right.first && std::ranges::equal(left.words, right.words);
}

/// Applies an operation to two rows that have words. The result lies in `space`.
BitRow combined(BitRow left, BitRow right, Operation operation, std::span<Word> space) {
  const bool unites = operation == Operation::Union;
  const std::size_t common_begin = std::max(left.first, right.first);
  const std::size_t common_end = std::max(common_begin, std::min(left.end(), right.end()));
  if (operation == Operation::Intersection) {
    for (std::size_t w = common_begin; w < common_end; ++w)
      space[w] = left.words[w - left.first] & right.words[w - right.first];
    return {space.subspan(common_begin, common_end - common_begin), common_begin};
  }
  const std::size_t begin = unites ? std::min(left.first, right.first) : left.first;
  const std::size_t end = unites ? std::max(left.end(), right.end()) : left.end();
  const std::span<Word> result = space.subspan(begin, end - begin);
  std::ranges::fill(result, 0);
  std::ranges::copy(left.words, space.subspan(left.first).begin());
  if (unites) {
    right.add_to(space);
  } else {
    for (std::size_t w = common_begin; w < common_end; ++w) space[w] &= ~right.words[w - right.first];
  }
  return {result, begin};
}

}  // namespace

Row SharedRows::Maker::make(BitRow members) {
  constexpr std::size_t remembered = 4096;
  members = members.trimmed();
  if (members.words.empty()) return {};
  recent_.resize(remembered);
  Row& known = recent_[hash_of(members.words) % remembered];
  if (!std::ranges::equal(known.view().words, members.words)) {
    known = row_of_zeros(0, members.words.size());
    std::ranges::copy(members.words, known.words.get());
  }
  return {known.words, static_cast<std::uint32_t>(members.first), known.count};
}

Word SharedRows::word(std::size_t from, std::size_t w) const { return row(from).word(w); }

std::span<Word> SharedRows::edit(std::size_t from, std::size_t begin, std::size_t end) {
  Row& row = rows_[from];
  if (row.count == 0) row = row_of_zeros(begin, end);
  if (const BitRow old = row.view(); row.words.use_count() > 1 || begin < old.first || end > old.end()) {
    Row own = row_of_zeros(std::min(begin, old.first), std::max(end, old.end()));
    std::ranges::copy(old.words, own.words.get() + (old.first - own.first));
    row = std::move(own);
  }
  return {row.words.get() + (begin - row.first), end - begin};
}

void SharedRows::add_row(std::size_t from, const SharedRows& other, std::size_t source) {
  // The copy keeps the words alive if they are those of the row that changes.
  const Row added = other.rows_[source];
  if (rows_[from].count == 0) {
    rows_[from] = added;
  } else if (added.count > 0) {
    BitRow{added.view().words}.add_to(edit(from, added.first, added.view().end()));
  }
}

void SharedRows::combine(const SharedRows& left, const SharedRows& right, Operation operation) {
  std::vector<Word> space((rows_.size() + 63) / 64);
  Maker maker;
  const auto row_of = [&](const Row& first, const Row& second) -> Row {
    if (first.count == 0) return operation == Operation::Union ? second : Row();
    if (second.count == 0) return operation == Operation::Intersection ? Row() : first;
    const BitRow result = combined(first.view(), second.view(), operation, space).trimmed();
    for (const Row* const operand : {&first, &second}) {
      if (result.first == operand->first && std::ranges::equal(result.words, operand->view().words))
        return *operand;
    }
    return maker.make(result);
  };
  for (std::size_t from = 0; from < rows_.size(); ++from)
    rows_[from] = row_of(left.rows_[from], right.rows_[from]);
}

bool SharedRows::empty() const {
  return std::ranges::all_of(rows_, [](const Row& row) { return row.view().empty(); });
}

std::size_t SharedRows::bytes() const {
  std::size_t total = rows_.size() * sizeof(Row);
  for (const Row& row : rows_) {
    if (row.count > 0) total += row.count * sizeof(Word) / static_cast<std::size_t>(row.words.use_count());
  }
  return total;
}

bool operator==(const SharedRows& left, const SharedRows& right) {
  return std::ranges::equal(left.rows_, right.rows_, are_equal, &Row::view, &Row::view);
}

}  // namespace fenceline
