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

TEST_P(Matrices, SequenceAndInverse) {
  for (const std::size_t degree : {1, 20}) {
    const BitMatrix first = relation(degree);
    const BitMatrix second = relation(degree);
    EXPECT_EQ(first.inverse(), where(size, [&](std::size_t a, std::size_t b) { return first.has(b, a); }));
    EXPECT_EQ(first.then(second), where(size, [&](std::size_t a, std::size_t b) {
                bool joined = false;
                for (std::size_t middle = 0; middle < size && !joined; ++middle)
                  joined = first.has(a, middle) && second.has(middle, b);
                return joined;
              }));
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

INSTANTIATE_TEST_SUITE_P(, Matrices, testing::Values(1, 7, 33, 64, 65, 130));

}  // namespace
}  // namespace fenceline
