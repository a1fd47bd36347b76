// What a check asks an engine after its first inquiry: the cause of a race, and the survey of progress.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

std::vector<std::string> race_lines(const std::string& text, const char* model,
                                    Engine engine = Engine::Auto) {
  return check(fenceline::Test::parse(text), Model::builtin(model), {.ask = {"race"}, .engine = engine})
      .findings.at(0)
      .lines;
}

TEST(RaceCauses, NoScopeIsBlamedForAStoreLateInALoop) {
  EXPECT_THAT(race_lines(R"(CUDA late
    { __device__ int n = 3; __device__ int a[4]; }
    kernel<<<2, 1>>> {
      if (blockIdx.x == 1) a[2] = 2;
      else for (int i = 0, k = atomicAdd(&n, 0); i < k; i++) a[i] = 1;
    })",
                         "ptx"),
              testing::ElementsAre(testing::HasSubstr("nothing orders them")));
}

TEST(RaceCauses, NeedNoProofAboutLoopsThatGoOn) {
  const std::string text = R"(CUDA endless
    { __device__ int x; __device__ volatile int z; }
    kernel<<<3, 1>>> {
      if (blockIdx.x == 1) { __syncthreads(); while (z == 1) atomicExch(&x, 1); }
      else while (atomicExch(&x, 1) == 1) { z = 1; z = 0; }
      while (atomicAdd_block(&x, 0) == 2);
    })";
  EXPECT_THAT(race_lines(text, "vulkan", Engine::Direct),
              testing::Contains(testing::HasSubstr("too narrow")));
}

TEST(Survey, IsKeptIfTheListingOfStatesIsCutShort) {
  std::stop_source stop;
  const Options options{.cancel = stop.get_token(), .progress = [&](const Progress& progress) {
                          if (progress.question == "states") stop.request_stop();
                        }};
  const Result result = check(fenceline::Test::parse(R"(CUDA many-states
    { __device__ int lock, cells[4], seen[4]; }
    kernel<<<4, 1>>> {
      while (atomicCAS(&lock, 0, 1));
      seen[blockIdx.x] = atomicAdd(&cells[0], 1);
      atomicExch(&lock, 0);
    }
    exists (seen[0] == 3 /\ seen[1] == 2 /\ seen[2] == 1))"),
                              Model::builtin("ptx"), options);
  EXPECT_FALSE(result.states_complete);
  EXPECT_THAT(result.needs.schedulers, testing::Contains(std::pair(Scheduler::Hsa, Verdict::Yes)));
}

// A notification has no event here. It comes after whatever happens before any earlier event of its thread.
TEST(Notifications, FollowTheirThreadUnderAnHbThatIsNotTransitive) {
  const Model model = Model::parse("acyclic po | rf | co | fr\nlet hb = po | po?; rfe");
  const auto test = fenceline::Test::parse(R"(C++ relay
    { std::atomic<int> x, y, z; }
    P0 { x.wait(0); }
    P1 { x = 1; y = 1; }
    P2 { while (y == 0); z = 1; x.notify_all(); })");
  EXPECT_EQ(check(test, model, {.ask = {"hang"}}).hang, Verdict::No);
}

}  // namespace
}  // namespace fenceline
