// PTX, Vulkan and Khronos tests.

#include "parse/helpers.hpp"
#include "program/program.hpp"

namespace fenceline {
namespace {

std::string one_thread(const std::string& language, const std::string& rows) {
  return language + " t\n{ x=5; }\nP0;\n" + rows;
}

Mode mode_of(const std::string& language, const std::string& instruction) {
  return Test::parse(one_thread(language, instruction)).program().sites.operations.at(0).mode;
}

/// A digit for each thread: the number of its group.
std::string groups(const std::string& text, int Placement::*level) {
  const Test test = Test::parse(text);
  std::string digits;
  for (const Thread& thread : test.program().threads) digits += std::to_string(thread.placement.*level);
  return digits;
}

std::vector<bool> satisfiable(const std::string& text) {
  std::vector<bool> answers;
  for (const Query& query : check(Test::parse(text), Model::builtin("vulkan")).queries)
    answers.push_back(is_yes(query.satisfiable));
  return answers;
}

TEST(Assembly, InstructionsComputeWhatTheManualSays) {
  for (const auto& [rows, state] : Table{
           {"ld r0, -7; ld r0, r0;", "0:r0=-7 x=5"},
           {"ld r1, x; mul r0, r1, 3; sub r0, r0, 1; div r0, r0, 4; st x, r0;", "0:r0=3 x=3"},
           {"rem r0, 7, 4; shl r0, r0, 2; or r0, r0, 1; xor r0, r0, 3; and r0, r0, 7;", "0:r0=6 x=5"},
           {"add r0, 4294967295, 1;", "0:r0=4294967296 x=5"},
           {"add.u32 %r0, 0xFFFFFFFF, 2;", "0:r0=1 x=5"},
           {"shl.b32 %r0, 1, 32;", "0:r0=0 x=5"},
           {"shr.s32 %r0, -8, 40;", "0:r0=-1 x=5"},
           {"min.u32 %r1, -1, 2; max.s32 %r0, -1, %r1; neg.s32 %r0, %r0; not.b32 %r0, %r0;", "0:r0=1 x=5"},
           {"st.u8 [x], 257; ld r0, [x+0];", "0:r0=1 x=1"},
           {"st x, -1; ld.u32 %r1, [x]; ld.s32 %r0, [x];", "0:r0=-1 x=4294967295"},
           {"ld r0, 2; atom.add r0, x, r0;", "0:r0=5 x=7"},
           {"ld r0, 2; atom.exch r0, x, r0;", "0:r0=5 x=2"},
           {"ld r0, 4; atom.cas r0, x, r0, 9;", "0:r0=5 x=5"},
           {"atom.global.cas.b32 %r0, [x], 5, 9;", "0:r0=5 x=9"},
           {"atom.inc.u32 _, [x], 5; atom.inc.u32 %r0, [x], 5;", "0:r0=0 x=1"},
           {"red.dec.u32 [x], 1; red.dec.u32 [x], 7; atom.dec.u32 %r0, [x], 7;", "0:r0=0 x=7"},
           {"red.min.s32 [x], -1; atom.max.u32 %r0, [x], 3;", "0:r0=4294967295 x=-1"},
           {"L: add r0, r0, 1; blt r0, 3, L; ble r0, 3, L; bgt r0, 4, E; bge r0, 5, E; st x, 0; E:;",
            "0:r0=4 x=0"},
           {"setp.lt.s32 %p, -1, 0; @%p st x, 1; @!%p st x, 2; selp.u32 %r0, 8, 9, %p;", "0:r0=8 x=1"},
           {"$L: add r0, r0, 1; nanosleep.u32 9; setp.ge.u32 %p, r0, 2; @!%p bra.uni $L;", "0:r0=2 x=5"},
           {"setp.lo %p, -1, 0; selp r0, 8, 9, %p;", "0:r0=9 x=5"},
           {"st x, -1; atom.inc r0, x, 7;", "0:r0=-1 x=0"},
           {"st.u8 [x], 255; ld.s8 %r0, [x];", "0:r0=-1 x=255"},
           {"mov.b32 %r0, 1; @%r0 exit; st x, 0", "0:r0=1 x=5"},
       }) {
    EXPECT_EQ(states_of(fenceline::Test::parse(one_thread("PTX", rows + "\nlocations [0:r0; x]"))), state)
        << rows;
  }
}

TEST(Assembly, VulkanUpdates) {
  for (const auto& [rows, state] : Table{{"rmw.atom.dv.sc0 r0, x, 1;", "0:r0=5 x=1"},
                                         {"rmw.atom.dv.sc0.sub r0, x, 1;", "0:r0=5 x=4"},
                                         {"rmw.atom.dv.sc0.cas r0, x, 4, 1;", "0:r0=5 x=5"},
                                         {"cas.atom.dv.sc0 r0, x, 5, 1;", "0:r0=5 x=1"}}) {
    EXPECT_EQ(states_of(fenceline::Test::parse(one_thread("Vulkan", rows + "locations [0:r0; x]"))), state);
  }
}

TEST(Assembly, SpellingsOfOneMode) {
  for (const auto& [manual, plain] :
       Table{{"ld.volatile.global.u32 %r0, [x]", "ld.relaxed.sys r0, x"},
             {"ld.global.cg.L2::128B.u32 %r0, [x]", "ld.weak r0, x"},
             {"ld.const.u32 %r0, [x]", "cold.weak r0, x"},
             {"st.mmio.relaxed.sys.global.u32 [x], 1", "st.relaxed.sys x, 1"},
             {"st.shared::cta.cta.release.u32 [x], 1", "st.release.cta x, 1"},
             {"atom.global.add.u32 %r0, [x], 1", "atom.relaxed.gpu.add r0, x, 1"},
             {"ld.mmio.relaxed.gpu.cg r0, x", "ld.relaxed.gpu r0, x"},
             {"atom.add.L2::cache_hint r0, x, 1", "atom.add r0, x, 1"},
             {"membar.gl", "fence.sc.gpu"},
             {"membar.gpu", "fence.sc.gpu"},
             {"fence.cluster", "fence.acq_rel.cluster"}}) {
    EXPECT_EQ(mode_of("PTX", manual), mode_of("PTX", plain)) << manual;
  }
  EXPECT_EQ(mode_of("Vulkan", "membar.semsc1.rel.scopewg.acq"),
            mode_of("Vulkan", "membar.acq_rel.wg.semsc1"));
}

TEST(Assembly, OnlyBarCtaTakesAnId) {
  const auto test = fenceline::Test::parse(one_thread("PTX", "bar.sync 1, 64; bar.cta.sync 2, 64;"));
  const auto& counted = std::get<Barrier>(test.program().bodies[0].code[0].operation);
  const auto& named = std::get<Barrier>(test.program().bodies[0].code[1].operation);
  EXPECT_TRUE(counted.quorum == 2 && !counted.id);
  EXPECT_TRUE(named.id && !named.quorum);
}

TEST(Assembly, GroupsCountWithinTheWiderGroup) {
  const std::string ptx = "PTX t\nP0@cta 1,gpu 0 | P1@cta 0,gpu 0 | P2@gpu 1,cta 0 | P3@cta 1;";
  EXPECT_EQ(groups(ptx, &Placement::workgroup), "1021");
  EXPECT_EQ(groups(ptx, &Placement::cluster), "1021");
  EXPECT_EQ(groups(ptx, &Placement::device), "0010");
  EXPECT_EQ(groups("PTX t\nP0@cta 0,cluster 0 | P1@cta 1,cluster 0;", &Placement::cluster), "00");
  EXPECT_EQ(groups("PTX t\nP0 | P1;", &Placement::workgroup), "01");
  EXPECT_EQ(
      groups("Vulkan t\nP0@sg 0,wg 0,qf 0 | P1@sg 1,wg 0,qf 0 | P2@sg 0,wg 0,qf 1;", &Placement::workgroup),
      "001");
  EXPECT_EQ(groups("NEWTHREAD\nNEWSG\nNEWTHREAD\nNEWQF\nNEWTHREAD\n", &Placement::workgroup), "001");
}

TEST(Assembly, CellsMayKeepTheirSemicolons) {
  EXPECT_EQ(states_of(fenceline::Test::parse(
                "PTX t\n{ P1:r0=4 }\nP0 | P1 ;\nst x, 1; | st y, r0; ;\nlocations [x; y]")),
            "x=1 y=4");
}

TEST(Assembly, PtxRefusals) {
  for (const auto& [rows, mention] : Table{
           {"`lod r0, x", "unknown instruction 'lod'"},
           {"ld.`release.gpu r0, x", "not an order of a load"},
           {"st.`acq_rel.gpu x, 1", "not an order of a store"},
           {"ld.`aquire.gpu r0, x", "did you mean 'acquire'"},
           {"ld.weak.`gpu r0, x", "weak access"},
           {"`ld.acquire r0, x", "needs a scope"},
           {"ld.relaxed.cta.`gpu r0, x", "contradicts '.cta'"},
           {"ld.weak.`weak r0, x", "twice"},
           {"ld.`volatile.gpu r0, x", "no order or scope"},
           {"ld.`f32 r0, x", "floating point"},
           {"ld.`nc r0, x", "needs '.global'"},
           {"ld.relaxed.gpu.global.`nc r0, x", "takes no order"},
           {"ld.relaxed.gpu.`const r0, x", "loads are weak"},
           {"setp.`lo.s32 p, 1, 2", "unsigned type"},
           {"bar.sync 0; `bar.sync 0, 64", "another form or count"},
           {"atom.`sc.add r0, x, 1", "not an order of an atomic"},
           {"`atom.relaxed.gpu r0, x, 1", "needs an operation"},
           {"`red.cas x, 0, 1", "returns nothing"},
           {"fence.`relaxed.gpu", "not an order of a fence"},
           {"`fence.sc", "needs a scope"},
           {"`fence.proxy", "needs a proxy"},
           {"bar.sync 0, `33", "multiple of 32"},
           {"bar.sync `16", "from 0 to 15"},
           {"bar.cta.sync 0, 0, `0", "quorum"},
           {"st.u32 [x], 1; ld.u8 r0, [`x]", "mixed sizes"},
           {"ld.u32 r0, [`x+4]", "offsets"},
           {"ld.u32 r0, [`%rd1]", "an address cannot be"},
           {"st.weak y, `x", "load it into a register"},
           {"ld.weak `x, y", "is a location"},
           {"mov.u32 %r0, %`laneid", "gives 'laneid' a value"},
           {"LOOP: goto `LOOPS", "did you mean 'LOOP'"},
           {"L: ; `L: ;", "already has a label"},
           {"st x, `1\nst x, 2;", "expected ';' at the end"},
           {"st x, 1 `| st x, 2;", "more columns"},
       }) {
    expect_refusal(one_thread("PTX", rows), mention);
  }
}

TEST(Assembly, VulkanRefusals) {
  for (const auto& [rows, mention] : Table{{"ld.atom.`rel.dv.sc0.semsc0 r0, x", "cannot release"},
                                           {"st.atom.`acq.dv.sc0.semsc0 x, 1", "cannot acquire"},
                                           {"st.`rel.sc0.semsc0 x, 1", "add '.atom'"},
                                           {"ld.`av.dv.sc0 r0, x", "no modifier '.av'"},
                                           {"`st.atom.sc0 x, 1", "needs a scope"},
                                           {"`st.dv.sc0 x, 1", "has a scope"},
                                           {"st.atom.dv.sc0.`semsc0 x, 1", "there is none"},
                                           {"membar.acq.dv.semsc0.`semav", "needs a release"},
                                           {"membar.rel.dv.semsc0.`semvis", "needs an acquire"},
                                           {"`membar.dv", "needs an order"},
                                           {"st.sc0.`sc1 x, 1", "contradicts"}}) {
    expect_refusal(one_thread("Vulkan", rows), mention);
  }
}

TEST(Assembly, LayoutRefusals) {
  std::string crowd = "PTX t\n";
  for (int i = 0; i < 1024; ++i) crowd += fmt::format("P{}|", i);
  for (const auto& [text, mention] :
       Table{{"PTX t\n`{ x=0;\nP0;", "never closed"},
             {"PTX t\n{ x=0; `x=1; }\nP0;", "already has the initial value 0"},
             {"PTX t\n{ `P1:r0=0; }\nP0;", "no thread"},
             {"PTX t\n{ y=0; `y @ generic aliases x; }\nP0;", "needs a new name"},
             {"PTX t\n{ `ssw 0 1; }\nP0 | P1;", "Vulkan's"},
             {"PTX t\nP0 | `P2;", "the thread 'P1'"},
             {"PTX t\nP0@`wg 0;", "'cta', 'cluster' or 'gpu'"},
             {"PTX t\nP0 | P1;\nst x, 1 `;", "1 of its 2 columns"},
             {"PTX t\nP0 | P1;\nst.shared x, 1 | st.shared `x, 2;", "two CTAs"},
             {"PTX t\nP0 | P1;\nst.shared::cluster x, 1 | st.shared::cluster `x, 2;", "two clusters"},
             {"PTX t\nP0@cta 0 | P1@cta 0;\nbar.sync 1, 32 | `bar.sync 1, 32;", "more warps than its count"},
             {crowd + "`P1024;", "limit of 1024"},
             {"NEWTHREAD\n`NEWTREAD", "unknown instruction"},
             {"NEWTHREAD\nst.`sc0\nNEWTHREAD", "expected a variable"},
             {"NEWTHREAD 1\nSSW 1 `2", "no thread 2"},
             {"NEWTHREAD 1\nNEWTHREAD `1", "already a thread 1"},
             {"NEWTHREAD\nSATISFIABLE `racy", "consistent[X]"}}) {
    expect_refusal(text, mention);
  }
}

TEST(InlineAssembly, PtxRefusals) {
  for (const auto& [statement, mention] : Table{
           {R"(`asm volatile("ld.release.gpu.s32 %0, [%1];" : "=r"(r) : "l"(&x)))", "not an order of a load"},
           {R"(`asm volatile("ld.acquire.s32 %0, [%1];" : "=r"(r) : "l"(&x)))", "needs a scope"},
           {R"(`asm volatile("ld %0, [%1];" : "=r"(r) : "l"(&x)))", "needs a type"},
           {R"(`asm volatile("ld.u64 %0, [%1];" : "=r"(r) : "l"(&x)))", "%0 has 32 bits"},
           {R"(`asm volatile("ld.shared.u32 %0, [%1];" : "=r"(r) : "l"(&x)))", "state space"},
           {R"(`asm volatile("ld.u32 %0, [%1];" : : "r"(r), "l"(&x)))", "not an output"},
           {R"(`asm("ld.acquire.gpu.u32 %0, [%1];" : "=r"(r) : "l"(&x)))", "write 'asm volatile'"},
           {R"(asm volatile("ld.u32 %0, [%1];" : "=l"`(r) : "l"(&x)))", "size of the constraint"},
           {R"(asm volatile("ld.u32 %0, [%1];" : `"=f"(r) : "l"(&x)))", "constraint 'f'"},
           {R"(asm volatile("fence.sc.gpu;" : "=r"`(r)))", "gives the output a value"},
           {R"(`asm volatile("st.u32 [%1], %0;" : "=r"(r) : "l"(&x)))", "before it has a value"},
           {R"(`asm volatile("atom.add.b32 %0, [%1], 1;" : "=r"(r) : "l"(&x)))", "u32 s32 u64"},
           {R"(`asm volatile("atom.sub.u32 %0, [%1], 1;" : "=r"(r) : "l"(&x)))", "PTX lacks"},
           {R"(`asm volatile("red.acquire.add.u32 [%0], 1;" : : "l"(&x)))", "not an order of a reduction"},
           {R"(`asm volatile("fence.relaxed.gpu;"))", "not an order of a fence"},
           {R"(`asm volatile("fence.proxy.async;"))", "'fence.proxy.async' is not supported"},
           {R"(`asm volatile("bar.sync 1, 64;"))", "'bar.sync 1,64' is not supported"},
           {R"(`asm volatile("mfence" ::: "memory"))", "'mfence' is not supported"},
       }) {
    expect_refusal("CUDA t\n{ int x; }\nP0 { int r = 0; " + statement + "; }", mention);
  }
}

TEST(InlineAssembly, CpuRefusals) {
  for (const auto& [statement, mention] : Table{
           {R"(`asm volatile("rep stosb" ::: "memory"))", "'rep stosb' is not supported"},
           {R"(`asm volatile("pause; rep; movsb" ::: "memory"))", "'rep movsb' is not supported"},
           {R"(`asm volatile("dmb ishst" ::: "memory"))", "'dmb ishst' is not supported"},
           {R"(`asm volatile("wfe"))", "'wfe' is not supported"},
           {R"(`asm volatile("mfence" ::: "cc"))", "add the clobber"},
           {R"(asm volatile("" : `"=r"(r)))", "gives the output a value"},
       }) {
    expect_refusal("C++ t\n{ int x; }\nP0 { int r = 0; " + statement + "; }", mention);
  }
}

TEST(GpuBuiltins, Refusals) {
  for (const auto& [statement, mention] : Table{
           {"subgroupClusteredAdd(1u, `3u)", "power of 2"},
           {"subgroupAdd(`true)", "needs a number"},
           {"subgroupBallotBitCount(`1u)", "expected a 'uvec4'"},
           {"memoryBarrier(gl_ScopeInvocation, gl_StorageSemanticsBuffer, `gl_SemanticsAcquire)",
            "gl_SemanticsRelaxed"},
           {"controlBarrier(`gl_ScopeInvocation, gl_ScopeWorkgroup, 0, 0)", "a workgroup or a subgroup"},
           {"memoryBarrier(`6, gl_StorageSemanticsBuffer, gl_SemanticsAcquire)", "expected a scope"},
       }) {
    expect_refusal("GLSL t\ndispatch(1, 1) { " + statement + "; }", mention);
  }
  expect_refusal("CUDA t\n{ int x; }\nP0 { `atomicInc(&x, 1); }", "needs an 'unsigned'");
  expect_refusal("CUDA t\nP0 { int r = 0; `atomicAdd(&r, 1); }", "global or shared memory");
  expect_refusal("CUDA t\n{ __shared__ int x; }\nP0 { `__ldg(&x); }", "needs global memory");
}

TEST(Khronos, AValuePicksTheStoreToThatName) {
  const auto reads = [](const std::string& code) -> bool {
    return satisfiable("NEWTHREAD\n" + code + "\nSATISFIABLE consistent[X]").at(0);
  };
  EXPECT_TRUE(reads("st.sc0 x = 1\nsc0.ld x = 1"));
  EXPECT_FALSE(reads("st.sc0 x = 1\nld.sc0 x = 0"));
  EXPECT_FALSE(reads("st.sc0 x = 0\nld.sc0 x = 0"));
  EXPECT_TRUE(reads("st.sc0 x = 1\nld.sc0 x = 7"));
  EXPECT_FALSE(reads("st.sc0 y = 1\nld.sc0 x = 1\nst.sc0 x = 1\nSLOC z x\nSLOC y z"));
  EXPECT_TRUE(reads("rmw.scopewg.sc0 x = 0 1\nld.st.atom.scopewg.sc0 x = 1 2"));
}

TEST(Khronos, Queries) {
  const std::string race = "NEWTHREAD\nst.sc0 x = 1\nNEWTHREAD\nld.sc0 x\n";
  EXPECT_EQ(satisfiable(race + "NOSOLUTION consistent[X] && #dr=0\nSATISFIABLE consistent[X] && (#dr>0)"),
            (std::vector{false, true}));
  const auto test = fenceline::Test::parse(race + "SATISFIABLE #dr>0\nSATISFIABLE consistent[X] && (#rs=2)");
  EXPECT_THAT(test.program().expectations,
              testing::ElementsAre(testing::Field(&Expectation::supported, false),
                                   testing::Field(&Expectation::supported, false)));
}

}  // namespace
}  // namespace fenceline
