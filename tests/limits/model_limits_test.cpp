// Each limit of the cat language, from both sides.

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "limits/inputs.hpp"

namespace fenceline {
namespace {

/// Expects a model that comes to sequential consistency to forbid store buffering, under both engines.
void expect_sequential_consistency(const Model& model) {
  const auto test = fenceline::Test::parse(R"(C++ sb
    { std::atomic<int> x, y; }
    P0 { x = 1; int r = y; }
    P1 { y = 1; int r = x; }
    exists (0:r=0 /\ 1:r=0))");
  for (const Engine engine : {Engine::Direct, Engine::Z3}) {
    const Result result = check(test, model, {.ask = {"holds", "states"}, .engine = engine});
    EXPECT_EQ(result.holds, Verdict::No);
    EXPECT_EQ(result.states.size(), 3);
  }
}

constexpr std::string_view first_definition = "let a0 = po | rf | co | fr\n";

TEST(ModelLimits, Operators) {
  // The prelude and the axiom take a few dozen of the operators.
  for (const std::string_view link :
       {"let a{0} = a{1} | rf\n", "let a{0} = a{1}^-1\n", "let a{0} = a{1} \\ rmw\n"}) {
    SCOPED_TRACE(link);
    expect_limit(19'900, 20'001, "limit of 20000 operators", [&](std::size_t count) {
      expect_sequential_consistency(
          Model::parse(fmt::format("{}{}acyclic a{}", first_definition, numbered(link, count), count)));
    });
  }
}

TEST(ModelLimits, LongChainsOfClosuresAndInRecursion) {
  expect_sequential_consistency(Model::parse(
      fmt::format("{}{}acyclic a9500", first_definition, numbered("let a{0} = (a{1} | rf)+\n", 9500))));
  expect_sequential_consistency(Model::parse(
      fmt::format("{}let rec r = r; r{} | a0\nirreflexive r", first_definition, numbered(" | rf", 9500))));
}

TEST(ModelLimits, StepsOfExpansion) {
  expect_limit(99'900, 100'001, "limit of 200000 steps", [](std::size_t count) {
    expect_sequential_consistency(
        Model::parse(fmt::format("{}{}acyclic a0", first_definition, numbered("let b = po\n", count))));
  });
}

TEST(ModelLimits, Brackets) {
  expect_limit(256, 257, "limit of 256 levels", [](std::size_t depth) {
    expect_sequential_consistency(
        Model::parse(fmt::format("{}let b = {}a0{}\nacyclic b", first_definition, numbered("(rf | ", depth),
                                 std::string(depth, ')'))));
  });
}

TEST(ModelLimits, NestedCalls) {
  expect_limit(128, 129, "limit of 128", [](std::size_t depth) {
    expect_sequential_consistency(
        Model::parse(fmt::format("{}let f0(r) = r\n{}acyclic f{}(a0)", first_definition,
                                 numbered("let f{0}(r) = f{1}(r | rf)\n", depth - 1), depth - 1)));
  });
}

TEST(ModelLimits, NestingThroughCalls) {
  // Each call nests 101 levels.
  const std::string link =
      "let f{0}(r) = " + numbered("(rf | ", 100) + "f{1}(r)" + std::string(100, ')') + "\n";
  expect_limit(20, 21, "limit of 2048 levels", [&](std::size_t calls) {
    expect_sequential_consistency(Model::parse(
        fmt::format("{}let f0(r) = r\n{}acyclic f{}(a0)", first_definition, numbered(link, calls), calls)));
  });
}

TEST(ModelLimits, Includes) {
  const std::filesystem::path folder = testing::TempDir() + fmt::format("fenceline-includes-{}", getpid());
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "0.cat") << first_definition << "acyclic a0";
  for (int i = 1; i <= 33; ++i)
    std::ofstream(folder / fmt::format("{}.cat", i)) << "include \"" << i - 1 << ".cat\"";
  expect_limit(32, 33, "limit of 32", [&](std::size_t depth) {
    expect_sequential_consistency(Model::load(folder / fmt::format("{}.cat", depth)));
  });
  std::filesystem::remove_all(folder);
}

TEST(ModelLimits, FileSize) {
  expect_limit(4 << 20, (4 << 20) + 1, "limit of 4 MiB", [](std::size_t bytes) {
    std::string text = fmt::format("{}acyclic a0", first_definition);
    text.resize(bytes, ' ');
    expect_sequential_consistency(Model::parse(text));
  });
}

}  // namespace
}  // namespace fenceline
