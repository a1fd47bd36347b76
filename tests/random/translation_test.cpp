// A compiler may not add outcomes to a race-free program, and so neither may the translation tables.

#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include <algorithm>

#include "random/generate.hpp"

namespace fenceline::random {
namespace {

enum class Outcome {
  /// The program has a race, or a loop that the bound does not cover.
  NotCompared,
  AddsNoState,
  AddsAState,
  /// The translation has no state though the program has one, so it adds none for the wrong reason.
  LosesEveryState,
};

Outcome translate(const Sketch& sketch, const Model& source, const Model& target) {
  const auto test = Test::parse(sketch.text());
  const Options options{.ask = {"states", "race"}, .bound = 3};
  const Result allowed = check(test, source, options);
  if (allowed.race() != Verdict::No || !allowed.states_complete) return Outcome::NotCompared;
  const Result seen = check(test, target, options);
  if (!std::ranges::includes(allowed.states, seen.states)) return Outcome::AddsAState;
  // The new state could be among those that were not listed.
  if (!seen.states_complete) return Outcome::NotCompared;
  return seen.states.empty() && !allowed.states.empty() ? Outcome::LosesEveryState : Outcome::AddsNoState;
}

void expect_no_new_state(const std::string& target_name, Features features) {
  const Model source = Model::builtin("cpp20");
  const Model target = Model::builtin(target_name);
  const Seeds seeds(1000);
  unsigned compared = 0;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    const Sketch sketch = random_program(dice, Language::Cpp, features);
    const Outcome outcome = translate(sketch, source, target);
    compared += static_cast<unsigned>(outcome == Outcome::AddsNoState);
    if (outcome == Outcome::AddsNoState || outcome == Outcome::NotCompared) continue;
    const Sketch least =
        shrink(sketch, [&](const Sketch& smaller) { return translate(smaller, source, target) == outcome; });
    ADD_FAILURE() << "seed " << seed
                  << (outcome == Outcome::AddsAState ? " adds a state\n" : " loses every state\n")
                  << least.text();
  }
  testing::Test::RecordProperty("compared", static_cast<int>(compared));
  EXPECT_GE(compared, seeds.count() / 3);
}

TEST(Translation, ToPtxAddsNoState) { expect_no_new_state("ptx", {}); }

TEST(Translation, ToVulkanAddsNoStateWithoutSeqCstOrDependencies) {
  expect_no_new_state("vulkan", {.seq_cst = false, .dependencies = false, .loops = false});
}

}  // namespace
}  // namespace fenceline::random
