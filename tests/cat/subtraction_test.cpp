// A model that subtracts a composed relation can tell how often a thread has gone round a waiting loop.

#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

Result check_waiting(const std::string& axioms, Engine engine) {
  const auto test = fenceline::Test::parse(R"(C++ buffering-around-a-wait
    { std::atomic<int> x, y, z; }
    P0 { x = 1; while (z == 0); int r = y; }
    P1 { y = 1; int q = z; int r = x; }
    P2 { z = 1; }
    exists (0:r == 0 /\ 1:r == 0))");
  const std::string start = "acyclic po-loc | rf | co | fr\nacyclic po | rf\nlet next = singlestep(po)\n";
  return check(test, Model::parse(start + axioms), {.engine = engine});
}

constexpr std::array engines = {Engine::Auto, Engine::Direct, Engine::Z3, Engine::Explore};

TEST(Subtraction, AnOutcomeThatTakesASecondIterationIsNotDenied) {
  for (const Engine engine : engines) {
    EXPECT_EQ(check_waiting("acyclic [W]; next; next; [R] | rf | co | fr", engine).holds,
              engine == Engine::Explore ? Verdict::Unknown : Verdict::Yes);
  }
}

TEST(Subtraction, NorIsAFlagThatTakesMany) {
  for (const Engine engine : engines) {
    const Result result =
        check_waiting("flag ~empty [W]; (po \\ (next?; next?; next?; next?; next)) as far", engine);
    EXPECT_EQ(result.flags.at("far"), Verdict::Unknown);
  }
}

TEST(Subtraction, OfWhatOnlyWritesLinkLeavesTheProof) {
  for (const Engine engine : engines) {
    const Result result = check_waiting("acyclic po | rf | singlestep(co) | fr", engine);
    EXPECT_EQ(result.holds, Verdict::No);
    EXPECT_EQ(result.hang, Verdict::No);
  }
}

}  // namespace
}  // namespace fenceline
