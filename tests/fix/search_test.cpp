// The parts of the search that need no memory model.

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>

#include "fix/edit.hpp"
#include "fix/hitting_set.hpp"

namespace fenceline::repair {
namespace {

constexpr std::size_t knob_count = 5;
constexpr std::size_t position_count = 4;

int cost_of(const std::vector<Knob>& knobs, const Choice& choice) {
  int cost = 0;
  for (std::size_t i = 0; i < knob_count; ++i) cost += knobs[i].positions[choice[i]].cost;
  return cost;
}

/// A position's features are the bits of its number.
bool escapes(const Choice& choice, const std::vector<Choice>& failing) {
  return std::ranges::none_of(failing, [&](const Choice& other) {
    return std::ranges::equal(choice, other, [](Features some, Features all) { return includes(all, some); });
  });
}

Choice choice_numbered(std::size_t number) {
  Choice choice;
  for (; choice.size() < knob_count; number /= position_count) choice.push_back(number % position_count);
  return choice;
}

TEST(HittingSet, AgreesWithTryingEveryChoice) {
  constexpr std::size_t choices = 1024;
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::vector<Knob> knobs(knob_count);
    for (Knob& knob : knobs) {
      const int cost = change_cost + static_cast<int>(random() % 9);
      knob.positions = {{{}, 0, 0}, {{}, 1, cost}, {{}, 2, cost + 1}, {{}, 3, cost + 5}};
    }
    const Deadline never;
    HittingSet demands(knobs, never);
    std::vector<Choice> failing;
    for (int step = 0; step < 12; ++step) {
      demands.exclude(failing.emplace_back(choice_numbered(random() % (choices - 1))));
      int least = std::numeric_limits<int>::max();
      for (std::size_t number = 0; number < choices; ++number) {
        const Choice choice = choice_numbered(number);
        if (escapes(choice, failing)) least = std::min(least, cost_of(knobs, choice));
      }
      const Choice found = demands.cheapest();
      ASSERT_TRUE(escapes(found, failing));
      ASSERT_EQ(cost_of(knobs, found), least);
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
}  // namespace fenceline::repair
