#include <fenceline/fenceline.hpp>

#include <gmock/gmock.h>

namespace fenceline {
namespace {

/// The lanes need not run together, so the sum can be wrong. To prove that it cannot overflow takes long.
Result check_warp_sum(const std::string& lanes) {
  const std::string text = R"(CUDA warp-sum
    __device__ int total;
    __global__ void sum() {
      __shared__ volatile int cell[2 * LANES];
      int t = threadIdx.x;
      cell[t] = 1;
      __syncthreads();
      if (t < LANES) {
        for (int step = LANES; step > 0; step >>= 1) cell[t] += cell[t + step];
      }
      if (t == 0) total = cell[0];
    }
    sum<<<1, 2 * LANES>>>();
    forall (total == 2 * LANES))";
  return check(Test::parse(text, {.defines = {{"LANES", lanes}}}), Model::builtin("ptx"));
}

TEST(AfterAViolation, AWholeWarpGetsAShortSearch) {
  const Result result = check_warp_sum("32");
  EXPECT_EQ(result.holds, Verdict::No);
  EXPECT_EQ(result.race(), Verdict::No);
  EXPECT_EQ(result.hang, Verdict::No);
  EXPECT_EQ(result.deadlock_prone, Verdict::No);
  EXPECT_EQ(result.assert_fails, Verdict::Unknown);
  EXPECT_FALSE(result.states_complete);
  EXPECT_THAT(result.notes, testing::ElementsAre(testing::HasSubstr("--keep-going")));
}

TEST(AfterAViolation, ASmallTestGetsAllItsAnswers) {
  const Result result = check_warp_sum("2");
  EXPECT_EQ(result.holds, Verdict::No);
  EXPECT_FALSE(result.has_unknown());
  EXPECT_TRUE(result.states_complete);
}

}  // namespace
}  // namespace fenceline
