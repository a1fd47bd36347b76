#include <gmock/gmock.h>

#include "shell.hpp"

namespace fenceline {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Shell::Outcome run_compare(const std::string& words) {
  return Shell().run("cd $ROOT/litmus; fenceline compare " + words);
}

TEST(CompareCommand, ExitCodeSaysWhetherTheColumnsDiffer) {
  const std::vector<std::pair<std::string, int>> cases = {
      {"c/sb.litmus -m sc,tso", 1},
      {"c/sb.litmus c/lb.litmus -m sc,tso", 1},
      {"c/lb.litmus -m sc,tso", 0},
      {"gpu/lock-no-fences.litmus -m ptx,ptx:scheduler=lobe --ask race", 0},
      {"c/lb.litmus -m sc,tso --max-states 1", 3},
      {"c/lb.litmus -m sc", 2},
      {"c/lb.litmus missing.litmus -m sc,cpp20", 2},
      {"gpu/look-back-by-ticket.litmus --portability", 1},
      {"gpu/barrier-shared.litmus --portability", 0}};
  for (const auto& [words, status] : cases)
    EXPECT_EQ(run_compare(words + " --exit-code").status, status) << words;
}

TEST(CompareCommand, DefaultModelsFitTheTest) {
  EXPECT_THAT(run_compare("c/mp.litmus").out, ContainsRegex("vulkan +x86 +arm +riscv +power\n"));
  EXPECT_THAT(run_compare("arm/mp.litmus").out, ContainsRegex("\n +sc +arm\n"));
  EXPECT_THAT(run_compare("linux/mp-wmb-rmb.litmus").out, ContainsRegex("\n +sc +linux\n"));
  EXPECT_EQ(run_compare("linux/mp-wmb-rmb.litmus --exit-code").status, 0);
}

TEST(CompareCommand, AModelThatNobodyNamedMayBeUnableToRunATest) {
  const std::string mixed = "c/mp.litmus x86/sb-fenced.litmus ptx/alias-fence.litmus --exit-code";
  const Shell::Outcome outcome = run_compare(mixed);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("The models differ on 0 of 3 tests\n"));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("?")));
  EXPECT_THAT(outcome.out, HasSubstr("only on the tests that both can run"));
  EXPECT_EQ(run_compare(mixed + " --diff --format json").out, "");

  const Shell::Outcome named = run_compare(mixed + " --models sc,x86");
  EXPECT_EQ(named.status, 2);
  EXPECT_THAT(named.out, HasSubstr("? alias-fence"));
}

TEST(CompareCommand, PortabilityFailsAsCheckDoes) {
  EXPECT_EQ(run_compare("gpu/look-back-by-ticket.litmus --portability").status, 0);
  EXPECT_EQ(run_compare("gpu/look-back-by-block-id.litmus --portability").status, 1);
  EXPECT_EQ(run_compare("gpu/look-back-by-block-id.litmus --portability -m ptx:scheduler=lobe").status, 0);
  EXPECT_THAT(run_compare("gpu/lock.litmus --portability -m ptx,sc").err, HasSubstr("takes one model"));
}

TEST(CompareCommand, PortabilityOfARealShader) {
  const Shell shell;
  if (shell.run("command -v glslangValidator").status != 0) GTEST_SKIP() << "glslang is missing";
  shell.write("pair.comp", R"(#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer B { uint x; };
void main() { if (gl_SubgroupInvocationID == 0) x = gl_SubgroupID; }
)");
  EXPECT_THAT(shell.run("fenceline compare pair.comp --portability").out,
              HasSubstr("It needs: subgroups of 16, 32, 64, 128."));
}

TEST(CompareCommand, OtherCommandsTakeOnlyVariants) {
  const std::string check = "fenceline check $ROOT/litmus/c/sb.litmus -m vulkan:";
  EXPECT_EQ(Shell().run(check + "variant=nochains").status, 0);
  EXPECT_THAT(Shell().run(check + "bound=2").err, HasSubstr("only a column of compare"));
}

}  // namespace
}  // namespace fenceline
