// Holds the word-wise operations against their definitions, at sizes on both sides of a word's width.

#include "support/bit_matrix.hpp"

#include <gtest/gtest.h>

#include <random>

namespace fenceline {
namespace {

template <typename Has>
BitMatrix where(std::size_t size, const Has& has) {
  BitMatrix result(size);
  for (std::size_t a = 0; a < size; ++a) {
    for (std::size_t b = 0; b < size; ++b) {
      if (has(a, b)) result.add(a, b);
    }
  }
  return result;
}

BitMatrix sequence_by_definition(const BitMatrix& first, const BitMatrix& second) {
  return where(first.size(), [&](std::size_t a, std::size_t b) {
    for (std::size_t middle = 0; middle < first.size(); ++middle) {
      if (first.has(a, middle) && second.has(middle, b)) return true;
    }
    return false;
  });
}

class Matrices : public testing::TestWithParam<std::size_t> {
 protected:
  /// With about `degree` pairs in each row.
  BitMatrix relation(std::size_t degree) {
    return where(size, [&](std::size_t, std::size_t) { return engine_() % size < degree; });
  }
  BitMatrix set() {
    return where(size, [&](std::size_t a, std::size_t b) { return a == b && engine_() % 2 == 0; });
  }

  const std::size_t size = GetParam();

 private:
  std::mt19937 engine_{1};
};

TEST_P(Matrices, UnionIntersectionAndDifference) {
  const BitMatrix left = relation(size / 2 + 1);
  const BitMatrix right = relation(size / 2);
  const BitMatrix either =
      where(size, [&](std::size_t a, std::size_t b) { return left.has(a, b) || right.has(a, b); });
  const BitMatrix both =
      where(size, [&](std::size_t a, std::size_t b) { return left.has(a, b) && right.has(a, b); });
  const BitMatrix only_left =
      where(size, [&](std::size_t a, std::size_t b) { return left.has(a, b) && !right.has(a, b); });
  EXPECT_EQ(left | right, either);
  EXPECT_EQ(left & right, both);
  EXPECT_EQ(left - right, only_left);
  // Neither the size nor the pairs that it had before may matter.
  BitMatrix result = BitMatrix::full(50);
  result.assign_union(left, right);
  EXPECT_EQ(result, either);
  result.assign_intersection(left, right);
  EXPECT_EQ(result, both);
  result.assign_difference(left, right);
  EXPECT_EQ(result, only_left);
}

TEST_P(Matrices, SequenceOfRowsThatContainEachOther) {
  const BitMatrix later = where(size, [](std::size_t a, std::size_t b) { return a < b && a % 7 != 3; });
  const BitMatrix second = relation(1);
  for (const BitMatrix& first : {later, later.inverse(), later | relation(1)})
    EXPECT_EQ(first.then(second), sequence_by_definition(first, second));
}

TEST_P(Matrices, SequenceAndInverse) {
  for (const std::size_t degree : {1, 20}) {
    const BitMatrix first = relation(degree);
    const BitMatrix second = relation(degree);
    EXPECT_EQ(first.inverse(), where(size, [&](std::size_t a, std::size_t b) { return first.has(b, a); }));
    EXPECT_EQ(first.then(second), sequence_by_definition(first, second));
  }
}

TEST_P(Matrices, ClosureAndShortestPaths) {
  const BitMatrix forward = where(size, [](std::size_t a, std::size_t b) { return a < b; });
  for (const BitMatrix& steps : {relation(1), relation(2), relation(4) & forward}) {
    BitMatrix reached = steps;
    for (std::size_t length = 2;; ++length) {
      const BitMatrix fresh = reached.then(steps) - reached;
      if (fresh.empty()) break;
      EXPECT_EQ(steps.shortest_path(fresh.first()->first, fresh.first()->second).size(), length + 1);
      reached |= fresh;
    }
    EXPECT_EQ(steps.closure(), reached);
  }
}

TEST_P(Matrices, Sets) {
  const BitMatrix pairs = relation(1);
  const BitMatrix some = set();
  const BitMatrix others = set();
  const BitMatrix all = BitMatrix::full(size);
  EXPECT_EQ(all.count(), size * size);
  BitMatrix result;
  result.assign_product(some, others);
  EXPECT_EQ(result, some.then(all).then(others));
  result.assign_restricted(pairs, some);
  EXPECT_EQ(result, pairs.then(some));
  result.assign_domain(pairs);
  EXPECT_EQ(result, pairs.then(all) & BitMatrix::identity(size));
  result.assign_range(pairs);
  EXPECT_EQ(result, all.then(pairs) & BitMatrix::identity(size));
}

constexpr std::size_t large = BitMatrix::largest_plain + 70;

/// Where an element lies in a large matrix. Runs of five are spread over all of it, up to its last word.
std::size_t spread(std::size_t element) { return element / 5 * 166 + element % 5 + 11; }

BitMatrix spread(const BitMatrix& small) {
  BitMatrix result(large);
  small.for_each([&](std::size_t a, std::size_t b) { result.add(spread(a), spread(b)); });
  return result;
}

/// Holds the large form, which shares its rows, against the plain one.
class LargeMatrices : public Matrices {
 protected:
  /// Some with scattered pairs, one whose rows are short, and one whose rows are equal.
  std::vector<BitMatrix> samples() {
    return {BitMatrix(size),
            relation(1),
            relation(20),
            set(),
            where(size, [](std::size_t a, std::size_t b) { return a < b && a / 13 == b / 13; }),
            where(size, [](std::size_t a, std::size_t b) { return a % 9 == b % 9; })};
  }
};

TEST_P(LargeMatrices, OperationsOnOne) {
  for (const BitMatrix& small : samples()) {
    const BitMatrix big = spread(small);
    EXPECT_EQ(big.count(), small.count());
    EXPECT_EQ(big.empty(), small.empty());
    if (const auto pair = small.first()) {
      EXPECT_EQ(big.first(), std::pair(spread(pair->first), spread(pair->second)));
    }
    EXPECT_EQ(big.shortest_path(spread(0), spread(12)).size(), small.shortest_path(0, 12).size());
    for (const auto operation : {&BitMatrix::assign_inverse, &BitMatrix::assign_closure,
                                 &BitMatrix::assign_domain, &BitMatrix::assign_range}) {
      BitMatrix result;
      (result.*operation)(small);
      const BitMatrix expected = spread(result);
      (result.*operation)(big);
      EXPECT_EQ(result, expected);
    }
  }
}

TEST_P(LargeMatrices, OperationsOnTwo) {
  const auto expect_alike = [](auto operation, const BitMatrix& left, const BitMatrix& right) {
    BitMatrix result;
    (result.*operation)(left, right);
    const BitMatrix expected = spread(result);
    (result.*operation)(spread(left), spread(right));
    EXPECT_EQ(result, expected);
  };
  const std::vector<BitMatrix> all = samples();
  for (const BitMatrix& left : all) {
    expect_alike(&BitMatrix::assign_restricted, left, set());
    expect_alike(&BitMatrix::assign_product, set(), set());
    for (const BitMatrix& right : all) {
      for (const auto operation : {&BitMatrix::assign_union, &BitMatrix::assign_intersection,
                                   &BitMatrix::assign_difference, &BitMatrix::assign_sequence})
        expect_alike(operation, left, right);
      EXPECT_EQ(spread(left).intersects(spread(right)), left.intersects(right));
      EXPECT_EQ(spread(left).within(spread(right)), left.within(right));
      EXPECT_EQ(spread(left) == spread(right), left == right);
    }
  }
}

// With a row operation for each edge, these would take minutes.
TEST_P(LargeMatrices, DenseRelationsWithCycles) {
  constexpr std::size_t most = 20'000;
  const BitMatrix others = BitMatrix::full(most) - BitMatrix::identity(most);
  EXPECT_EQ(others.closure(), BitMatrix::full(most));
  EXPECT_EQ(others.then(others), BitMatrix::full(most));
}

TEST_P(LargeMatrices, AChangeLeavesSharedRowsAlone) {
  const BitMatrix full = BitMatrix::full(large);
  EXPECT_LT(full.bytes(), full.words() * sizeof(Word) / 10);
  BitMatrix copy = full;
  copy.remove(3, 4);
  std::ranges::fill(copy.edit_row(5), 0);
  copy.add(5, 0);
  EXPECT_EQ(full.count(), large * large);
  EXPECT_EQ(copy.count(), large * (large - 1));
  BitMatrix other(large);
  other.add_row(0, copy, 5);
  other.add(0, 1);
  other.add_row(0, BitMatrix::identity(large), large - 1);
  EXPECT_EQ(other.count(), 3U);
  EXPECT_EQ(copy.count(5), 1U);
}

INSTANTIATE_TEST_SUITE_P(, LargeMatrices, testing::Values(130));
INSTANTIATE_TEST_SUITE_P(, Matrices, testing::Values(1, 7, 33, 64, 65, 130));

}  // namespace
}  // namespace fenceline
