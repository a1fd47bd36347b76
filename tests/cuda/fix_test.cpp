// `fix` on CUDA files and shaders.

#include "cuda/tools.hpp"
#include "fix/helpers.hpp"
#include "spirv/tools.hpp"

namespace fenceline::compile {
namespace {

using testing::AllOf;
using testing::HasSubstr;

template <typename Base>
class Mending : public Base {
 protected:
  Fix run(const std::string& name, const std::string& text, const ParseOptions& launch,
          bool weakens = false) {
    const fenceline::Test test = fenceline::Test::load(this->project.write(name, text), launch);
    return (weakens ? weaken : fix)(test, model_of(test), {});
  }

  /// The text has its changes marked. The patch must make exactly those.
  void expect_patch(const std::string& name, const std::string& marked, const ParseOptions& launch = {},
                    bool weakens = false) {
    Project& files = this->project;
    const Fix result = run(name, Marked(marked).before(), launch, weakens);
    ASSERT_EQ(result.status, Fix::Status::Changed) << reasons_of(result) << result.diff;
    EXPECT_EQ(read_file(files.path(name)), Marked(marked).before());
    files.run(find_tool("PATCH", {"patch"}, "patch"),
              {"--binary", files.path(name).string(), files.write("fix.patch", result.diff).string()});
    EXPECT_EQ(read_file(files.path(name)), Marked(marked).after());
  }
};

using CudaFix = Mending<CudaTest>;
using ShaderFix = Mending<ShaderTest>;

TEST_F(CudaFix, MendsTheLockOfCudaByExample) {
  std::string text = read_file(FENCELINE_ROOT "/docs/examples/dot.cu");
  text.insert(text.find("  }\n  __device__ void unlock"), "«→    __threadfence();\n»");
  text.insert(text.find("    atomicExch"), "«→    __threadfence();\n»");
  expect_patch("dot.cu", text);
}

TEST_F(CudaFix, PutsBarriersWhereAllThreadsReachThem) {
  expect_patch("sum.cu", R"(__global__ void sum(const int* in, int* out) {
  __shared__ int slots[64];
  const int i = threadIdx.x;
  slots[i] = in[i];
«→  __syncthreads();
»#pragma unroll
  for (int half = 32; half > 0; half /= 2) {
    if (i < half) {
      slots[i] += slots[i + half];
    }
«→    __syncthreads();
»  }
  if (i < 32) {
    slots[i] = i;
«→    __syncwarp();
»    out[i] = slots[31 - i];
  }
}
)",
               {.threads = {64}});
}

TEST_F(CudaFix, WidensScopesAndStrengthensOrders) {
  expect_patch("post.cu", R"(#include <cuda/atomic>
#define POLL cuda::memory_order_relaxed
__device__ cuda::atomic<int, cuda::thread_scope_«block→device»> flag;
__device__ bool is_raised(cuda::atomic<int, cuda::thread_scope_«block→device»>& which) {
  return which.load(«POLL→cuda::memory_order_acquire») == 1;
}
__global__ void post(int* cells) {
  atomicAdd«_block→»(&cells[2], 1);
  if (blockIdx.x == 0) {
    cells[0] = 1;
    __threadfence_block();
    flag.store(1, cuda::memory_order_«relaxed→release»);
  } else if (is_raised(flag)) {
    cells[1] = cells[0];
  }
}
)",
               {.groups = {2}, .threads = {1}});
}

TEST_F(CudaFix, FencesACallThatIsNotInlined) {
  expect_patch("count.cu", R"(constexpr __device__ int next(const int* p) { int x = *p; return x + 1; }
__device__ __noinline__ bool try_lock(int* m) { return atomicCAS(m, 0, 1) == 0; }
__device__ __noinline__ void unlock(int* m) { «→__threadfence(); »atomicExch(m, 0); }
__global__ void count(int* m, int* n) {
  while (true) {
    if (try_lock(m)) break;
  }
«→  __threadfence();
»  *n = next(n);
  unlock(m);
}
)",
               {.groups = {2}, .threads = {1}});
}

TEST_F(CudaFix, SaysWhyNothingHelps) {
  const Fix result = run("count.cu", "__global__ void count(int* n) { *n += 1; }\n", {.threads = {2}});
  EXPECT_EQ(result.status, Fix::Status::Impossible);
  EXPECT_EQ(result.diff, "");
  EXPECT_THAT(reasons_of(result), AllOf(HasSubstr("count.cu:1"), HasSubstr("must become atomic")));
}

TEST_F(CudaFix, WeakensWhatTheLaunchDoesNotNeed) {
  expect_patch("post.cu", R"(__global__ void post(int* cells) {
  if (threadIdx.x == 0) {
«    __threadfence();
→»    cells[0] = 1;
    __threadfence«→_block»();
    atomicExch«→_block»(&cells[1], 1);
  } else if (atomicAdd«→_block»(&cells[1], 0) == 1) {
    __threadfence«→_block»();
    cells[2] = cells[0];
  }
  if (cells[3] == 1) __threadfence();
}
)",
               {.threads = {2}}, true);
}

TEST_F(ShaderFix, UsesNoExtensionThatTheShaderLacks) {
  expect_patch("post.comp", R"(#version 450
layout(local_size_x = 2) in;
layout(binding = 0) «→coherent »buffer Cells { uint flag; uint letter; };
layout(binding = 1) buffer Results { uint results[]; };
shared uint slots[2];
void main() {
  const uint i = gl_LocalInvocationIndex;
  slots[i] = i;
«→  barrier();
»  results[gl_GlobalInvocationID.x] = slots[1 - i];
  if (i != 0) return;
  if (gl_WorkGroupID.x == 0) {
    letter = 1;
«→    memoryBarrierBuffer();
»    atomicExchange(flag, 1);
  } else if (atomicAdd(flag, 0) == 1) {
    «groupMemoryBarrier→memoryBarrier»();
    results[2] = letter;
  }
}
)",
               {.groups = {2}});
}

TEST_F(ShaderFix, ChangesScopesAndSemanticsThatMacrosHide) {
  expect_patch("post.comp", R"(#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#define POLL gl_ScopeQueueFamily, gl_StorageSemanticsNone, gl_SemanticsRelaxed
layout(binding = 0) coherent buffer Cells { uint flag; uint letter; uint copy; };
void main() {
  if (gl_WorkGroupID.x == 0) {
    letter = 1;
    atomicStore(flag, 1u, gl_Scope«Workgroup→QueueFamily»,
                gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  } else if (atomicLoad(flag, «POLL→gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquire») == 1) {
    copy = letter;
  }
}
)",
               {.groups = {2}});
}

// With `coherent`, the image could not be passed to `width`.
TEST_F(ShaderFix, SkipsChangesThatDoNotCompile) {
  expect_patch("swap.comp", R"(#version 450
layout(local_size_x = 2) in;
layout(binding = 0) writeonly uniform uimage2D picture;
shared int slots[2];
int width(writeonly uimage2D which) { return imageSize(which).x; }
void main() {
  const uint i = gl_LocalInvocationIndex;
  slots[i] = width(picture);
«→  barrier();
»  imageStore(picture, ivec2(i, 0), uvec4(slots[1 - i]));
}
)");
}

TEST_F(ShaderFix, NeedsTheSource) {
  const fs::path binary = compile(project.write("a.comp", "#version 450\nvoid main() {}\n"), "-g", false);
  const fenceline::Test test = fenceline::Test::load(binary);
  EXPECT_THAT([&] { fix(test, model_of(test)); },
              testing::ThrowsMessage<Error>(HasSubstr("give it the source and not the SPIR-V")));
}

}  // namespace
}  // namespace fenceline::compile
