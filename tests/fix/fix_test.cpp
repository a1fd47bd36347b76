#include "fix/helpers.hpp"

namespace fenceline {
namespace {

using testing::HasSubstr;

/// `fix` makes exactly the marked changes, and undoing any one of them brings a finding back.
void expect_fix(const std::string& text) {
  const Marked marked(text);
  const Test test = Test::parse(marked.before());
  const Model model = model_of(test);
  const Fix result = fix(test, model);
  EXPECT_EQ(result.status, Fix::Status::Changed) << reasons_of(result);
  ASSERT_EQ(result.text, marked.after());
  EXPECT_FALSE(has_finding(result.text, model));
  for (std::size_t i = 0; i < result.changes.size(); ++i)
    EXPECT_TRUE(has_finding(marked.undoing(i), model)) << marked.undoing(i);
}

std::string why_impossible(const std::string& text, const Options& options = {}) {
  const Test test = Test::parse(text);
  const Fix result = fix(test, model_of(test), options);
  EXPECT_EQ(result.status, Fix::Status::Impossible);
  EXPECT_EQ(result.text, text);
  EXPECT_EQ(result.diff, "");
  return reasons_of(result);
}

const char* const cuda_lock = R"(CUDA lock
{ __device__ int mutex = 0; __device__ int count = 0; }
__device__ void lock() {
  while (atomicCAS(&mutex, 0, 1) != 0);  // spin«→
  __threadfence();»
}
__device__ void unlock() {
  «→__threadfence();
  »atomicExch(&mutex, 0);
}
kernel<<<2, 1>>> {
  lock();
  count++;
  unlock();
}
forall (count == 2))";

TEST(Fix, GivesACudaLockItsTwoFences) { expect_fix(cuda_lock); }

TEST(Fix, GivesPetersonItsMissingFence) {
  expect_fix(R"(CUDA peterson
{ __device__ volatile int flag[2] = {0, 0}; __device__ volatile int turn = 0; __device__ int count = 0; }
kernel<<<1, 2>>> {
  int other = 1 - threadIdx.x;
  flag[threadIdx.x] = 1;
  __threadfence_block();
  turn = other;«→
  __threadfence_block();»
  while (flag[other] == 1 && turn == other);
  __threadfence_block();
  count++;
  __threadfence_block();
  flag[threadIdx.x] = 0;
}
forall (count == 2))");
}

TEST(Fix, PinsAnUnlockBeforeTheNextLockInOneLine) {
  expect_fix(R"(C++ unlock-then-lock
{ std::atomic<bool> a = false; std::atomic<bool> b = false; int x = 0; int y = 0; }
void lock(std::atomic<bool>& m) { while (m.exchange(true, std::memory_order_«acquire→acq_rel»)); }
void unlock(std::atomic<bool>& m) { m.store(false, std::memory_order_release); }
P0 { lock(a); x++; unlock(a); lock(b); y++; unlock(b); }
P1 { lock(b); y++; unlock(b); lock(a); x++; unlock(a); }
forall (x == 2 /\ y == 2))");
}

TEST(Fix, PrefersAnOrderToAFenceAndKeepsItsSpelling) {
  expect_fix(R"(C++ mp
{ int data = 0; std::atomic<int> flag = 0; }
P0 { data = 1; flag.store(1, std::memory_order::«relaxed→release»); }
P1 { if (flag.load( memory_order_«relaxed→acquire» )) assert(data == 1); })");
}

TEST(Fix, PrefersOneFenceToTwoOrders) {
  expect_fix(R"(C sb
{}
P0 (atomic_int* x, atomic_int* y) {
  atomic_store_explicit(x, 1, memory_order_relaxed);«→ atomic_thread_fence(memory_order_seq_cst);» /* c */
  int r0 = atomic_load_explicit(y, memory_order_relaxed);
}
P1 (atomic_int* x, atomic_int* y) { atomic_store(y, 1); int r0 = atomic_load(x); }
~exists (0:r0=0 /\ 1:r0=0))");
}

TEST(Fix, StrengthensAFailureOrder) {
  expect_fix(R"(C++ failure
{ int data = 0; std::atomic<int> flag = 0; }
P0 { data = 1; flag = 1; }
P1 {
  int seen = 0;
  if (!flag.compare_exchange_strong(seen, 2, std::memory_order_acquire, std::memory_order_«relaxed→acquire»))
    assert(data == 1);
})");
}

TEST(Fix, BracesABareBody) {
  expect_fix(R"(CUDA bare
{ __device__ int data = 0; __device__ volatile int flag = 0; }
P0@cta 0,gpu 0 { data = 1; __threadfence(); flag = 1; }
P1@cta 1,gpu 0 { if (flag) «assert(data == 1);→{ __threadfence(); assert(data == 1); }» })");
}

TEST(Fix, WidensScopes) {
  expect_fix(R"(CUDA intrinsics
Scheduler=fair
{ __device__ int data = 0; __device__ volatile int flag = 0; }
P0@cta 0,gpu 0 { data = 1; __threadfence«_block→»(); atomicExch«_block→»(&flag, 1); }
P1@cta 1,gpu 0 {
  while (!flag);
  cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_«block→device»);
  assert(data == 1);
})");
  expect_fix(R"(CUDA elsewhere
using Counter = cuda::atomic<int, cuda::thread_scope_«block→device»>;
{ Counter n; int m; }
kernel<<<2, 1>>> { n++; cuda::atomic_ref<int, cuda::thread_scope_«block→device»>(m).fetch_add(1); })");
  expect_fix(R"(CUDA declaration
{ __device__ cuda::atomic<int, cuda::thread_scope_«block→device»> n = 0; }
kernel<<<2, 1>>> { n++; }
forall (n == 2))");
}

TEST(Fix, AddsAGlslQualifierAndSemantics) {
  expect_fix(R"(GLSL publish
{ buffer Data { «→nonprivate »uint data; uint flag; }; }
dispatch(2, 1) {
  if (gl_WorkGroupID.x == 0) {
    data = 1;
    atomicExchange(flag, 1«→, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease | gl_SemanticsMakeAvailable»);
  } else if (atomicLoad(flag, gl_ScopeDevice, «gl_StorageSemanticsNone, 0→gl_StorageSemanticsBuffer, gl_SemanticsAcquire | gl_SemanticsMakeVisible») == 1) {
    assert(data == 1);
  }
})");
}

TEST(Fix, SpellsOutOrWorksAroundAMacro) {
  expect_fix(R"(GLSL macro
#define RELAXED gl_ScopeDevice, 0, 0
{ coherent buffer Data { uint data; uint flag; }; }
dispatch(2, 1) {
  if (gl_WorkGroupID.x == 0) {
    data = 1;
    atomicStore(flag, 1, «RELAXED→gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease»);
  } else if (atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 1) {
    assert(data == 1);
  }
})");
  expect_fix(R"(C++ macro
#define PUBLISH flag.store(1, std::memory_order_relaxed)
{ int data = 0; std::atomic<int> flag = 0; }
P0 { data = 1;«→ std::atomic_thread_fence(std::memory_order_release);» PUBLISH; }
P1 { if (flag) assert(data == 1); })");
}

TEST(Fix, EditsPtxCellsAndAddsRows) {
  expect_fix(R"(PTX mp
{ x=0; t @ texture aliases x; }
 P0@cta 0,gpu 0                   | P1@cta 1,gpu 0        ;
 st.weak x, 1                     | ld.«relaxed.cta→acquire.gpu» r0, y  ;«→
                                  | fence.proxy.texture   ;»
 «atom.global.exch.b32 r0, [y], 1 →atom.release.gpu.global.exch.b32 r0, [y], 1» | beq r0, 0, END        ;
                                  | tld.weak r1, t        ;
                                  | END:                  ;
~exists (1:r0=1 /\ 1:r1=0))");
}

TEST(Fix, EditsVulkanCells) {
  expect_fix(R"(Vulkan barrier
 P0@sg 0,wg 0,qf 0          | P1@sg 1,wg 0,qf 0       ;
 «st.sc1 x, 1      →st.av.wg.sc1 x, 1»          | «cbar.wg 0           →cbar.acq.wg.semsc1 0»    ;
 cbar.rel.wg.semsc1 0       | ld.vis.wg.sc1 r0, x     ;
forall (1:r0=1))");
}

TEST(Fix, KeepsWindowsLineEnds) {
  std::string text;
  for (const char c : std::string(cuda_lock)) text += c == '\n' ? "\r\n" : std::string(1, c);
  expect_fix("\xEF\xBB\xBF" + text);
}

TEST(Fix, GivesADiffAndAListOfChanges) {
  const auto test = fenceline::Test::parse(Marked(cuda_lock).before(), {.file = "lock.litmus"});
  const Fix result = fix(test, model_of(test));
  EXPECT_THAT(result.diff, testing::StartsWith("--- lock.litmus\n+++ lock.litmus\n@@ -2,8 +2,10 @@\n"));
  EXPECT_THAT(result.diff, HasSubstr("// spin\n+  __threadfence();\n }\n"));
  ASSERT_EQ(result.changes.size(), 2U);
  EXPECT_EQ(result.changes[1].line, 7);
  EXPECT_EQ(result.changes[1].description, "insert `__threadfence()` before `atomicExch(&mutex, 0)`");
  // There are some thousands of ways to place two fences here.
  EXPECT_LT(result.counterexamples, 10U);
}

TEST(Fix, AModelWithoutScopesGetsNoNarrowFence) {
  EXPECT_EQ(fix(fenceline::Test::parse(Marked(cuda_lock).before()), Model::builtin("cpp20")).text,
            Marked(cuda_lock).after());
}

TEST(Fix, LeavesACorrectTestAlone) {
  const auto test = fenceline::Test::load(FENCELINE_ROOT "/litmus/c/sb.litmus");
  const Fix result = fix(test, model_of(test));
  EXPECT_EQ(result.status, Fix::Status::Unchanged);
  EXPECT_EQ(result.text, test.text());
  EXPECT_THAT(reasons_of(result), HasSubstr("write `~exists`"));
}

TEST(Fix, SaysWhyNothingHelps) {
  EXPECT_THAT(why_impossible("C++ t\n{ std::mutex a; std::mutex b; }\n"
                             "P0 { a.lock(); b.lock(); b.unlock(); a.unlock(); }\n"
                             "P1 { b.lock(); a.lock(); a.unlock(); b.unlock(); }"),
              HasSubstr("opposite orders"));
  EXPECT_THAT(why_impossible("C++ t\n{ int flag = 0; }\nP0 { flag = 1; }\nP1 { while (!flag); }"),
              HasSubstr("Line 4 waits on `flag`"));
  EXPECT_THAT(
      why_impossible("C++ t\n{ std::atomic<int> n = 0; }\nthreads(2) { n = n + 1; }\nforall (n == 2)"),
      HasSubstr("the fault is in the algorithm"));
  const std::string wait =
      "{ __device__ int n = 0; }\nkernel<<<BLOCKS, 3 - BLOCKS>>> "
      "{ if (blockIdx.x + threadIdx.x == 1) atomicExch(&n, 1); else while (!atomicAdd(&n, 0)); }";
  EXPECT_THAT(why_impossible("CUDA t\n#define BLOCKS 2\n" + wait, {.scheduler = Scheduler::Obe}),
              HasSubstr("needs a fairer scheduler"));
  EXPECT_THAT(why_impossible("CUDA t\n#define BLOCKS 1\n" + wait, {.lockstep = true}),
              HasSubstr("without lockstep"));
}

TEST(Fix, CancellationIsUnknownAndNeverAFix) {
  const std::stop_source stop;
  stop.request_stop();
  const auto test = fenceline::Test::parse(Marked(cuda_lock).before());
  for (const auto search : {fix, weaken}) {
    const Fix result = search(test, model_of(test), {.cancel = stop.get_token()});
    EXPECT_EQ(result.status, Fix::Status::Unknown);
    EXPECT_EQ(result.text, test.text());
  }
}

}  // namespace
}  // namespace fenceline
