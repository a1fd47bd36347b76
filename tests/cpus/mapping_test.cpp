// Random C++ tests under the models of CPUs: against cpp20, against their assembly, and engine against
// engine.

#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>
#include <fenceline/translate.hpp>

#include <algorithm>

#include "random/generate.hpp"
#include "translate/named_states.hpp"

namespace fenceline::random {
namespace {

struct Cpu {
  std::string model;
  Language language;
  /// The model that the explorer searches under.
  std::string guide;
};

std::ostream& operator<<(std::ostream& out, const Cpu& cpu) { return out << cpu.model; }

Sketch any_program(unsigned seed) {
  Dice dice(seed);
  return seed % 4 == 0 ? random_load_buffering(dice) : random_program(dice, Language::Cpp);
}

/// The explorer relies on what these tests show, so it must not be the one to show it.
Options unrolled(std::vector<std::string> questions) {
  return {.ask = std::move(questions), .bound = 3, .engine = Engine::Z3};
}

class Mapping : public testing::TestWithParam<Cpu> {
 protected:
  /// `is_right` gives nothing if it cannot tell. That may be so for most of the programs.
  static void expect_of_random_programs(
      unsigned rounds, const std::function<std::optional<bool>(const fenceline::Test&)>& is_right) {
    const Seeds seeds(rounds);
    const auto judge = [&](const Sketch& sketch) { return is_right(fenceline::Test::parse(sketch.text())); };
    unsigned judged = 0;
    for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
      const Sketch sketch = any_program(seed);
      const std::optional<bool> verdict = judge(sketch);
      judged += static_cast<unsigned>(verdict.has_value());
      if (verdict.value_or(true)) continue;
      ADD_FAILURE() << "seed " << seed << '\n'
                    << shrink(sketch, [&](const Sketch& smaller) { return judge(smaller) == false; }).text();
    }
    EXPECT_GE(judged, seeds.count() / 3);
  }

  const Model model_ = Model::builtin(GetParam().model);
};

TEST_P(Mapping, AddsNoStateToARaceFreeProgram) {
  const Model source = Model::builtin("cpp20");
  expect_of_random_programs(250, [&](const fenceline::Test& test) -> std::optional<bool> {
    const Result allowed = check(test, source, {.ask = {"states", "race"}, .bound = 3});
    if (allowed.race() != Verdict::No || !allowed.states_complete) return std::nullopt;
    const Result seen = check(test, model_, unrolled({"states", "race"}));
    return seen.race() != Verdict::Yes && std::ranges::includes(allowed.states, seen.states) &&
           seen.states.empty() == allowed.states.empty();
  });
}

TEST_P(Mapping, AllowsNothingThatItsGuideForbids) {
  const Model guide = Model::builtin(GetParam().guide);
  expect_of_random_programs(100, [&](const fenceline::Test& test) -> std::optional<bool> {
    const Options options = unrolled({"states", "race", "hang", "deadlock_prone"});
    const Result allowed = check(test, guide, options);
    if (!allowed.states_complete) return std::nullopt;
    const Result seen = check(test, model_, options);
    const auto adds = [](auto own, auto other) { return own == Verdict::Yes && other == Verdict::No; };
    return std::ranges::includes(allowed.states, seen.states) && !adds(seen.race(), allowed.race()) &&
           !adds(seen.hang, allowed.hang) && !adds(seen.deadlock_prone, allowed.deadlock_prone);
  });
}

TEST_P(Mapping, GivesTheExplorerTheSameAnswers) {
  expect_of_random_programs(100, [&](const fenceline::Test& test) -> std::optional<bool> {
    Options options = unrolled({"states", "race", "assert_fails", "hang", "deadlock_prone"});
    const Result expected = check(test, model_, options);
    options.engine = Engine::Explore;
    const Result found = check(test, model_, options);
    if (expected.has_unknown() || found.has_unknown()) return std::nullopt;
    return found.states == expected.states && found.race() == expected.race() &&
           found.assert_fails == expected.assert_fails && found.hang == expected.hang &&
           found.deadlock_prone == expected.deadlock_prone;
  });
}

TEST_P(Mapping, HasTheStatesOfItsAssembly) {
  expect_of_random_programs(100, [&](const fenceline::Test& test) -> std::optional<bool> {
    try {
      const TranslatedTest translated = translate(test, GetParam().language);
      const Result expected = check(test, model_, unrolled({"states", "holds"}));
      const Result found = check(translated.test, model_, unrolled({"states", "holds"}));
      if (expected.has_unknown() || found.has_unknown()) return std::nullopt;
      return named_states(found) == named_states(expected, translated.renamed) &&
             found.holds == expected.holds;
    } catch (const NotExpressible&) {
      return std::nullopt;
    }
  });
}

TEST_P(Mapping, AWaitRunsButHasNoAssembly) {
  const auto test = fenceline::Test::parse(R"(C++ wait
    { int data; std::atomic<int> flag; }
    P0 { data = 1; flag.store(1, std::memory_order_release); flag.notify_one(); }
    P1 { flag.wait(0, std::memory_order_acquire); assert(data == 1); })");
  const Result result = check(test, model_);
  EXPECT_FALSE(result.has_violation() || result.has_unknown());
  EXPECT_THROW(translate(test, GetParam().language), NotExpressible);
}

INSTANTIATE_TEST_SUITE_P(, Mapping,
                         testing::Values(Cpu{"x86", Language::X86, "tso"},
                                         Cpu{"arm", Language::AArch64, "cpp20"},
                                         Cpu{"riscv", Language::Riscv, "cpp20"},
                                         Cpu{"power", Language::Power, "cpp20"}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace fenceline::random
