// The parts of the search that need no memory model.

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>

#include "fix/edit.hpp"
#include "fix/hitting_set.hpp"

namespace fenceline::fixes {
namespace {

constexpr std::size_t point_count = 5;
constexpr std::size_t alternative_count = 4;

int cost_of(const std::vector<EditPoint>& points, const Candidate& candidate) {
  int cost = 0;
  for (std::size_t i = 0; i < point_count; ++i) cost += points[i].alternatives[candidate[i]].cost;
  return cost;
}

/// An alternative's features are the bits of its number.
bool escapes(const Candidate& candidate, const std::vector<Candidate>& failing) {
  return std::ranges::none_of(failing, [&](const Candidate& other) {
    return std::ranges::equal(candidate, other,
                              [](Features some, Features all) { return includes(all, some); });
  });
}

Candidate candidate_numbered(std::size_t number) {
  Candidate candidate;
  for (; candidate.size() < point_count; number /= alternative_count)
    candidate.push_back(number % alternative_count);
  return candidate;
}

TEST(HittingSet, AgreesWithTryingEveryCandidate) {
  constexpr std::size_t candidates = 1024;
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::vector<EditPoint> points(point_count);
    for (EditPoint& point : points) {
      const int cost = change_cost + static_cast<int>(random() % 9);
      point.alternatives = {{{}, 0, 0}, {{}, 1, cost}, {{}, 2, cost + 1}, {{}, 3, cost + 5}};
    }
    const Deadline never;
    HittingSet demands(points, never);
    std::vector<Candidate> failing;
    for (int step = 0; step < 12; ++step) {
      demands.exclude(failing.emplace_back(candidate_numbered(random() % (candidates - 1))));
      int least = std::numeric_limits<int>::max();
      for (std::size_t number = 0; number < candidates; ++number) {
        const Candidate candidate = candidate_numbered(number);
        if (escapes(candidate, failing)) least = std::min(least, cost_of(points, candidate));
      }
      const Candidate found = demands.cheapest();
      ASSERT_TRUE(escapes(found, failing));
      ASSERT_EQ(cost_of(points, found), least);
    }
  }
}

TEST(Diff, HasHunksWithContextAndMarksAMissingLineEnd) {
  const Source source("a b", "1\n2\n3\n4\n5\n6\n7\n8\n9\nA\nB");
  const std::vector<Edit> edits = {{{0, 2}, ""}, {{3, 3}, "\nx\ny"}, {{20, 21}, "z"}};
  EXPECT_EQ(apply_edits(source, edits), "2\nx\ny\n3\n4\n5\n6\n7\n8\n9\nA\nz");
  EXPECT_EQ(
      unified_diff(source, edits),
      "--- a b\t\n+++ a b\t\n"
      "@@ -1,5 +1,6 @@\n-1\n 2\n+x\n+y\n 3\n 4\n 5\n"
      "@@ -8,4 +9,4 @@\n 8\n 9\n A\n-B\n\\ No newline at end of file\n+z\n\\ No newline at end of file\n");
}

}  // namespace
}  // namespace fenceline::fixes
