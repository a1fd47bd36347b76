// A translation, read back, must have the states and the verdicts of the original under the same model.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>
#include <fenceline/translate.hpp>

#include <filesystem>
#include <set>

#include "random/generate.hpp"
#include "translate/named_states.hpp"

namespace fenceline {
namespace {

using testing::HasSubstr;

/// False if the test is refused, or the original is not decided.
bool expect_same(const Test& test, Language language, const Options& options = {}) {
  std::optional<TranslatedTest> translated;
  try {
    translated = translate(test, language);
  } catch (const NotExpressible& error) {
    EXPECT_TRUE(error.position().line > 0 || test.language() == Language::Khronos) << error.what();
    return false;
  }
  SCOPED_TRACE(test.text() + translated->test.text());
  const Model model = Model::builtin(translated->test.default_model());
  const Result before = check(test, model, options);
  if (before.has_unknown()) return false;
  const Result after = check(Test::parse(translated->test.text()), model, options);
  EXPECT_EQ(named_states(after, {}), named_states(before, translated->renamed));
  EXPECT_EQ(after.holds, before.holds);
  EXPECT_EQ(after.flags, before.flags);
  EXPECT_EQ(after.assert_fails, before.assert_fails);
  EXPECT_EQ(after.hang, before.hang);
  EXPECT_EQ(after.deadlock_prone, before.deadlock_prone);
  return true;
}

TEST(Translate, KeepsTheAnswersOfTheExamples) {
  int compared = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(FENCELINE_ROOT "/litmus")) {
    if (entry.path().extension() != ".litmus") continue;
    const auto test = fenceline::Test::load(entry.path());
    for (const Language language : {Language::Ptx, Language::Vulkan}) {
      if (test.language() != language) compared += static_cast<int>(expect_same(test, language));
    }
  }
  EXPECT_GE(compared, 80);
}

TEST(Translate, KeepsTheAnswersOfRandomPrograms) {
  const random::Seeds seeds(1000);
  unsigned compared = 0;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    random::Dice dice(seed);
    constexpr std::array languages = {Language::Cpp, Language::Cuda, Language::Ptx, Language::Vulkan};
    const auto test = fenceline::Test::parse(random::random_program(dice, languages[seed % 4]).text());
    for (const Language language : {Language::Ptx, Language::Vulkan}) {
      if (test.language() != language)
        compared += static_cast<unsigned>(expect_same(test, language, {.bound = 3}));
    }
  }
  EXPECT_GE(compared, seeds.count() / 2);
}

TEST(Translate, KeepsArithmeticOfEveryWidth) {
  const auto test = fenceline::Test::parse(R"(C++ widths
    { std::atomic<unsigned> u; std::atomic<signed char> c = 127; std::atomic<int> d; int a[2]; }
    P0 { unsigned v = u.fetch_sub(1); int w = c.fetch_add(1); d.store(3); }
    P1 { unsigned v = u.load(); int n = d.load(); int q = 7 / n; a[1] = (v >> n) + (short)v;
         bool b = v > 5 && !n; }
    locations [u; c; a; 1:q; 1:b] exists (1:v = -1))");
  EXPECT_TRUE(expect_same(test, Language::Ptx));
  EXPECT_TRUE(expect_same(test, Language::Vulkan));
  EXPECT_EQ(translate(test, Language::Ptx).renamed.at("a[1]"), "a_1");
}

TEST(Translate, KeepsTheWidthOfValuesOutOfThinAir) {
  for (const std::string type : {"bool", "unsigned char"}) {
    const auto test = fenceline::Test::parse("C++ t\n{ std::atomic<" + type + R"(> x, y; }
      P0 { auto r = x.load(std::memory_order_relaxed); y.store(r, std::memory_order_relaxed); }
      P1 { auto r = y.load(std::memory_order_relaxed); x.store(r, std::memory_order_relaxed); }
      exists (0:r > 255))");
    const Options options{.ask = {"holds"}};
    EXPECT_TRUE(expect_same(test, Language::Ptx, options));
    EXPECT_TRUE(expect_same(test, Language::Vulkan, options));
  }
}

TEST(Translate, SpellsTheTableAndKeepsNames) {
  const auto test = fenceline::Test::parse(R"(C++ t
    { std::atomic<int> flag; }
    P0 { int seen = flag.load(); }
    exists (0:seen = 1))");
  EXPECT_EQ(translate(test, Language::Ptx).test.text(),
            "PTX t\n{ flag=0; }\n"
            " P0@cta 0,gpu 0            ;\n"
            " fence.sc.sys              ;\n"
            " ld.acquire.sys seen, flag ;\n"
            "exists (0:seen == 1)\n");
  EXPECT_THAT(translate(test, Language::Vulkan).test.text(), HasSubstr("// Vulkan has no sequential"));
  EXPECT_THROW(translate(test, Language::Cuda), Error);
}

TEST(Translate, KeepsLocationsApartFromAddressesAndRegisters) {
  const auto test = fenceline::Test::parse(R"(C++ t
    { std::atomic<int> r8, SI; int a[2]; }
    P0 { r8 = 1; SI = 1; int r = SI; a[r] = 1; }
    forall (r8 == SI /\ 0:r == r8 /\ 0:r == a[1] /\ a[0] < SI))");
  for (const Language cpu : {Language::X86, Language::AArch64, Language::Riscv, Language::Power}) {
    const auto translated = translate(test, cpu).test;
    EXPECT_EQ(check(translated, Model::builtin(translated.default_model())).holds, Verdict::Yes)
        << translated.text();
  }
}

TEST(Translate, RefusesAtThePosition) {
  for (const std::string code : {"a[x.load()] = 1;", "x.wait(0);", "int r = x.load() + x.load();"}) {
    try {
      translate(fenceline::Test::parse("C++ t\n{ std::atomic<int> x; int a[2]; }\nP0 { " + code + " }"),
                Language::Ptx);
      ADD_FAILURE() << code;
    } catch (const NotExpressible& error) {
      EXPECT_EQ(error.position().line, 3) << error.what();
    }
  }
}

}  // namespace
}  // namespace fenceline
