// A compiler may not add outcomes to a race-free program, and so neither may the translation tables.

#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include <algorithm>

#include "random/generate.hpp"

namespace fenceline::random {
namespace {

void expect_no_new_state(const std::string& target_name, Features features) {
  const Model source = Model::builtin("cpp20");
  const Model target = Model::builtin(target_name);
  Checker checker;
  const Seeds seeds(1000);
  unsigned race_free = 0;
  const auto adds_a_state = [&](const Sketch& sketch) {
    const auto test = Test::parse(sketch.text());
    const Result allowed = checker.check(test, source, {.ask = {"states", "race"}, .bound = 3});
    if (allowed.race() != Verdict::No || !allowed.states_complete) return false;
    ++race_free;
    const Result seen = checker.check(test, target, {.ask = {"states", "race"}, .bound = 3});
    return !std::ranges::includes(allowed.states, seen.states);
  };
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    const Sketch sketch = random_program(dice, Language::Cpp, features);
    EXPECT_FALSE(adds_a_state(sketch)) << "seed " << seed << '\n' << shrink(sketch, adds_a_state).text();
  }
  EXPECT_GE(race_free, seeds.count() / 3);
}

TEST(Translation, ToPtxAddsNoState) { expect_no_new_state("ptx", {}); }

TEST(Translation, ToVulkanAddsNoStateWithoutSeqCstOrDependencies) {
  expect_no_new_state("vulkan", {.seq_cst = false, .dependencies = false, .loops = false});
}

}  // namespace
}  // namespace fenceline::random
