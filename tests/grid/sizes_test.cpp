// A litmus test gets the same answers however many variables stand beside those that matter.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

TEST(ManyVariables, HideNoRaceAndNoFinalState) {
  for (const int count : {1, 40, 70, 130, 300}) {
    std::string declarations;
    for (int i = 0; i < count; ++i) declarations += fmt::format("__device__ int x{}; ", i);
    const auto test = fenceline::Test::parse(fmt::format(
        "CUDA t\n{{ {0} }}\nkernel<<<2, 1>>> {{ x{1} = 1; }}\nforall (x{1} == 0)", declarations, count - 1));
    for (const char* const model : {"ptx", "vulkan", "cpp20"}) {
      SCOPED_TRACE(fmt::format("{} variables under {}", count, model));
      const Result result = check(test, Model::builtin(model), {.engine = Engine::Explore});
      EXPECT_EQ(result.holds, Verdict::No);
      EXPECT_EQ(result.flags.at("race"), Verdict::Yes);
    }
  }
}

}  // namespace
}  // namespace fenceline
