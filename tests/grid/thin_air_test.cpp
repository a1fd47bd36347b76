// Vulkan lets values come out of thin air. The explorer does not find those, so it must not deny them.

#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

std::optional<Verdict> verdict_of(Engine engine, const std::string& text) {
  Options options{.ask = {"holds"}};
  options.engine = engine;
  return check(Test::parse(text + "\nexists (1:r=42)"), Model::builtin("vulkan"), options).holds;
}

/// Two threads. The first is to copy x to y, and the second y to x.
std::string copying(const std::string& first, const std::string& second) {
  return "C++ t\n#define RLX std::memory_order_relaxed\n#define FENCE std::atomic_thread_fence("
         "std::memory_order_acq_rel);\n{ std::atomic<int> x, y, z; int a, b; }\nP0 { int r = 0; " +
         first + " }\nP1 { int r = 0; " + second + " }";
}

TEST(ThinAir, IsNeverDenied) {
  const std::string relaxed = "r = y.load(RLX); x.store(r, RLX);";
  const std::string fenced = "r = y.load(RLX); FENCE x.store(r, RLX);";
  for (const std::string& text : {
           copying("r = x.load(RLX); FENCE y.store(r, RLX);", relaxed),
           copying("r = x.load(RLX); if (z.load(RLX)) FENCE y.store(r, RLX);", fenced),
           copying("for (int i = 0; i < 2; ++i) { y.store(r, RLX); r = x.load(RLX); }", relaxed),
           copying("r = x.load(RLX); z.store(r, RLX); r = z.load(RLX); y.store(r, RLX);", relaxed),
           copying("r = a; FENCE b = r;", "r = b; FENCE a = r;"),
           std::string(R"(Vulkan fences-for-other-memory
             P0@sg 0,wg 0,qf 0        | P1@sg 0,wg 1,qf 0        ;
             ld.atom.dv.sc0 r, x      | ld.atom.dv.sc0 r, y      ;
             membar.acq_rel.dv.semsc1 | membar.acq_rel.dv.semsc1 ;
             st.atom.dv.sc0 y, r      | st.atom.dv.sc0 x, r      ;)"),
           std::string(R"(GLSL index-changes
             buffer B { uint a[2]; };
             dispatch(2, 1) {
               uint i = gl_WorkGroupID.x;
               uint r = atomicLoad(a[i], gl_ScopeDevice, 0, 0);
               i = 1 - i;
               atomicStore(a[i], r, gl_ScopeDevice, 0, 0);
             })"),
       }) {
    EXPECT_EQ(verdict_of(Engine::Z3, text), Verdict::Yes) << text;
    EXPECT_NE(verdict_of(Engine::Explore, text), Verdict::No) << text;
  }
}

TEST(ThinAir, IsRuledOutByFencesInEveryThreadAndByCoherence) {
  for (const std::string& text : {
           copying("r = x.load(RLX); FENCE y.store(r, RLX);", "r = y.load(RLX); FENCE x.store(r, RLX);"),
           copying("r = x.load(RLX); x.store(r, RLX);", "r = x.load(RLX); x.store(r, RLX);"),
       })
    EXPECT_EQ(verdict_of(Engine::Explore, text), Verdict::No) << text;
}

}  // namespace
}  // namespace fenceline
