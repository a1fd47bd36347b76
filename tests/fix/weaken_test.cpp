#include "fix/helpers.hpp"

namespace fenceline {
namespace {

/// `weaken` makes exactly the marked changes, and has nothing left to do afterwards.
void expect_weakening(const std::string& text) {
  const Marked marked(text);
  const Test test = Test::parse(marked.before());
  const Model model = model_of(test);
  const Fix result = weaken(test, model);
  EXPECT_EQ(result.status, Fix::Status::Changed) << reasons_of(result);
  ASSERT_EQ(result.text, marked.after());
  EXPECT_FALSE(has_finding(result.text, model));
  EXPECT_EQ(weaken(Test::parse(result.text), model).status, Fix::Status::Unchanged);
}

TEST(Weaken, LeavesATicketLockOneAcquireAndOneRelease) {
  expect_weakening(R"(C++ ticket
{ std::atomic<unsigned> next = 0; std::atomic<unsigned> serving = 0; int count = 0; }
threads(3) {
  unsigned ticket = next.fetch_add(1«→, std::memory_order_relaxed»);
  while (serving.load(«→std::memory_order_acquire») != ticket);
«  std::atomic_thread_fence(std::memory_order_seq_cst);
→»  count++;
  serving.store(ticket + 1, std::memory_order_«seq_cst→release»);
}
forall (count == 3))");
}

TEST(Weaken, TurnsOperatorsIntoCalls) {
  expect_weakening(R"(C++ operators
{ std::atomic<int> next = 0; std::atomic<int> serving = 0; int count = 0; }
threads(2) {
  std::atomic<int>* turn = &serving;
  int ticket = next«++→.fetch_add(1, std::memory_order_relaxed)»;
  while («*turn→(*turn).load(std::memory_order_acquire)» != ticket);
  count++;
  «serving = serving + 1→serving.store(serving.load(std::memory_order_relaxed) + 1, std::memory_order_release)»;
})");
}

TEST(Weaken, MakesCFunctionsExplicitAndKeepsAnOutcomeImpossible) {
  expect_weakening(R"(C mp
{}
P0 (atomic_int* x, atomic_int* y) {
  atomic_store«(x, 1→_explicit(x, 1, memory_order_relaxed»);
  atomic_store«(y, 1→_explicit(y, 1, memory_order_release»);
}
P1 (atomic_int* x, atomic_int* y) {
  int r0 = atomic_load«(y→_explicit(y, memory_order_acquire»);
  if (r0) «atomic_thread_fence(memory_order_seq_cst);→{}»
  int r1 = atomic_load«(x→_explicit(x, memory_order_relaxed»);
}
exists (1:r0=1 /\ 1:r1=0))");
}

TEST(Weaken, NarrowsCudaScopes) {
  expect_weakening(R"(CUDA lock
{ __device__ int mutex = 0; __device__ int count = 0; }
kernel<<<1, 2>>> {
  while (atomicCAS«→_block»(&mutex, 0, 1) != 0);
  __threadfence«_system→_block»(); count++; __threadfence«→_block»();
  atomicExch«→_block»(&mutex, 0);« __threadfence();→»
})");
}

TEST(Weaken, DropsGlslQualifiersAndSemantics) {
  expect_weakening(R"(GLSL exchange
{ buffer Data { «devicecoherent→workgroupcoherent» uint data; «coherent →»uint own[2]; }; }
dispatch(1, 33) {
  if (gl_LocalInvocationIndex == 0) data = own[0];
  controlBarrier(gl_ScopeWorkgroup, gl_Scope«Device→Workgroup», gl_StorageSemanticsBuffer« | gl_StorageSemanticsShared→», gl_SemanticsAcquireRelease);
  if (gl_LocalInvocationIndex == 32) own[1] = data;
})");
}

TEST(Weaken, EditsCellsAndRemovesEmptyRows) {
  expect_weakening(R"(PTX sb
 P0@cta 0,gpu 0      | P1@cta 1,gpu 0       ;
 «st.volatile x, 1   →st.relaxed.gpu x, 1» | st.«release.sys→relaxed.gpu» y, 1  ;
 membar.«sys→gl »          | fence.sc.gpu         ;
 ld.relaxed.gpu r0, y | ld.«acquire→relaxed».gpu r0, x ;
«                     | fence.acq_rel.cta    ;
→»~exists (0:r0=0 /\ 1:r0=0))");
}

TEST(Weaken, RefusesATestThatIsNotCorrect) {
  const auto test = fenceline::Test::load(FENCELINE_ROOT "/litmus/ptx/scope-too-narrow.litmus");
  const Fix result = weaken(test, model_of(test));
  EXPECT_EQ(result.status, Fix::Status::Impossible);
  EXPECT_THAT(reasons_of(result), testing::HasSubstr("a data race"));
}

}  // namespace
}  // namespace fenceline
