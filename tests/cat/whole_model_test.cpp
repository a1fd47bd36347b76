// Models as users write them: in several files, and with parts that decide nothing.

#include <gmock/gmock.h>
#include <unistd.h>
#include <fenceline/fenceline.hpp>

#include <fstream>

namespace fenceline {
namespace {

namespace fs = std::filesystem;

TEST(Includes, AFileBesideACopyOfABuiltInModelWins) {
  const fs::path folder = testing::TempDir() + "fenceline-beside-" + std::to_string(getpid());
  fs::create_directories(folder);
  std::ofstream(folder / "cpp20.cat") << Model::builtin_text("cpp20");
  EXPECT_THAT(Model::load(folder / "cpp20.cat").files(), testing::ElementsAre(folder / "cpp20.cat"));

  std::ofstream(folder / "c-common.cat")
      << std::ifstream(FENCELINE_ROOT "/models/c-common.cat").rdbuf() << "flag ~empty W as edited\n";
  const Model copy = Model::load(folder / "cpp20.cat");
  EXPECT_THAT(copy.flags(), testing::ElementsAre("edited", "race"));
  EXPECT_THAT(copy.files(), testing::ElementsAre(folder / "cpp20.cat", folder / "c-common.cat"));

  const Model builtin = Model::builtin("cpp20", {.include_folders = {folder}});
  EXPECT_THAT(builtin.flags(), testing::ElementsAre("race"));
  EXPECT_THAT(builtin.files(), testing::IsEmpty());
  fs::remove_all(folder);
}

TEST(IdleParts, DoNotHideALoopThatFeedsItself) {
  const auto test = fenceline::Test::parse(R"(C++ loop-fed-by-its-own-future
    { std::atomic<int> x, y, z; }
    P0 { int r = x; for (int i = 0; i < r; i++) z = i; y = 1; }
    P1 { if (y == 1 && z == 7) x = 8; }
    exists (0:r == 8))");
  for (const std::string extra :
       {"", "flag ~empty (sdep | rf)+ & id as self-justifying", "let unused = CON"}) {
    const Model model = Model::parse("acyclic po-loc | rf | co | fr\n" + extra);
    EXPECT_EQ(check(test, model, {.ask = {"holds"}, .bound = 10}).holds, Verdict::Yes) << extra;
  }
}

TEST(RealDependencies, AreSeenOffTheCyclesOfReadsFrom) {
  const auto verdicts = [](const std::string& value, Engine engine) {
    const auto test =
        fenceline::Test::parse("C++ t\n{ std::atomic<int> x, y; }\nP0 { int a = x; int b = x; y = " + value +
                               "; }\nP1 { x = 1; }\nexists (0:a != 0:b)");
    const Result forbidding =
        check(test, Model::parse("empty sdep"), {.ask = {"holds", "states"}, .engine = engine});
    const Result flagging =
        check(test, Model::parse("flag empty sdep as none"), {.ask = {"none"}, .engine = engine});
    return std::tuple(forbidding.holds.value(), forbidding.states.size(), flagging.flags.at("none"));
  };
  for (const Engine engine : {Engine::Auto, Engine::Z3}) {
    EXPECT_EQ(verdicts("a", engine), std::tuple(Verdict::No, 0, Verdict::No));
    EXPECT_EQ(verdicts("a + 1 - a", engine), std::tuple(Verdict::Yes, 4, Verdict::Yes));
    EXPECT_EQ(verdicts("a - b", engine), std::tuple(Verdict::No, 2, Verdict::Yes));
  }
}

}  // namespace
}  // namespace fenceline
