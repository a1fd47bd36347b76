// From files and options to a loaded program.

#include <cstdlib>

#include "cuda/tools.hpp"

namespace fenceline::compile {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string fault_in(const fs::path& file, const ParseOptions& options = {}) {
  try {
    return first_fault_of(Test::load(file, options));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Nvcc, ThatIsMissingGetsOneLine) {
  Project project;
  const fs::path file = project.write("a.cu", "int main() {}\n");
  const std::optional<std::string> before = setting("FENCELINE_NVCC");
  setenv("FENCELINE_NVCC", project.path("nvcc").c_str(), 1);
  const std::string message = fault_in(file);
  setenv("FENCELINE_NVCC", before.value_or("").c_str(), 1);
  EXPECT_THAT(message, AllOf(HasSubstr("which FENCELINE_NVCC names"), testing::Not(HasSubstr("\n"))));
}

using Loading = CudaTest;

TEST_F(Loading, PassesOnTheCompilersErrors) {
  EXPECT_THAT(fault_in(project.write("a.cu", "\n__global__ void k() { missing(); }\n")),
              AllOf(HasSubstr("nvcc cannot compile it"), HasSubstr("a.cu(2): error")));
}

TEST_F(Loading, LaunchesAKernelWithNoHostCodeByTheOptions) {
  const fs::path file = project.write("a.cu", R"(__global__ void other() { __trap(); }
__global__ void fill(float* out, const int* steps, int last) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[min(i * steps[1], last)] = i;
}
)");
  ParseOptions options{.groups = {2}, .threads = {3}, .entry = "fill"};
  options.values = {{"steps", {"0", "2"}}, {"last", {"10"}}};
  EXPECT_EQ(fault_in(file, options), "");
  options.values["last"] = {"8"};
  EXPECT_THAT(fault_in(file, options), AllOf(StartsWith("race: "), HasSubstr("out[8]"), HasSubstr("a.cu:4")));
}

TEST_F(Loading, RefusesALaunchForAProgramWithMain) {
  EXPECT_THAT(fault_in(project.write("a.cu", "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"),
                       {.groups = {2}}),
              HasSubstr("--groups does not apply: the program has host code"));
}

TEST_F(Loading, JoinsHostCodeWithKernelsOfOtherFilesAndTakesTheFlagsOfABuild) {
  const fs::path main = project.write("my code/main.cpp", R"(#include <cuda_runtime.h>
void put(int* cell, cudaStream_t stream);
int main() {
  int* cell;
  cudaMalloc(&cell, sizeof(int));
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  put(cell, stream);
  put(cell, nullptr);
}
)");
  project.write("my code/include/store.cuh", "__global__ void store(int* cell) { *cell = VALUE; }\n");
  const fs::path kernels = project.write("my code/put.cu", R"(#include <store.cuh>
static_assert(__CUDA_ARCH_LIST__ == 800);
void put(int* cell, cudaStream_t stream) { store<<<1, 1, 0, stream>>>(cell); }
)");
  project.write("compile_commands.json",
                R"([{"directory": "my code", "file": "main.cpp", "command": "c++ -c main.cpp"},
    {"directory": "my code", "file": "put.cu", "command":
     "nvcc -Iinclude -DVALUE=1 --generate-code=arch=compute_80,code=[compute_80,sm_80] --default-stream per-thread -x cu -c put.cu"}])");
  ParseOptions options;
  options.with = {kernels};
  options.build_folder = project.path("");
  // The null stream would wait for the other, if it were the legacy one.
  EXPECT_THAT(fault_in(main, options), AllOf(StartsWith("race: "), HasSubstr("store.cuh:1")));
}

}  // namespace
}  // namespace fenceline::compile
