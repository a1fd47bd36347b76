// What check, compare, explain and fix say of schedulers, lockstep and subgroup sizes.

#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include <algorithm>
#include <array>

#include "check/hardware/cases.hpp"
#include "check/hardware/merge.hpp"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Test hardware_case(const std::string& name) {
  return Test::load(FENCELINE_ROOT "/tests/cases/hardware/" + name + ".litmus");
}

Test shader(int invocations, const std::string& code) {
  return Test::parse("GLSL t\nlayout(binding=0) buffer B { uint x[64]; };\nshared uint s;\ndispatch(1, " +
                     std::to_string(invocations) + ") { " + code + " }");
}

std::vector<int> sizes_checked(const Test& test, const Model& model = Model::builtin("vulkan")) {
  std::vector<int> sizes;
  for (const checks::Case& one : checks::cases_of(test.program(), model.compiled(), {}))
    sizes.push_back(one.options.subgroup_size.value());
  return sizes;
}

TEST(Hardware, OnlySizesThatCanMatterAreChecked) {
  EXPECT_THAT(sizes_checked(shader(32, "x[gl_LocalInvocationIndex] = 1; barrier();")), ElementsAre(4));
  EXPECT_THAT(sizes_checked(shader(4, "subgroupBarrier(); x[gl_SubgroupInvocationID] = gl_NumSubgroups;")),
              ElementsAre(4));
  EXPECT_THAT(sizes_checked(shader(9, "subgroupBarrier();")), ElementsAre(4, 8, 16));
  EXPECT_THAT(sizes_checked(shader(5, "x[gl_LocalInvocationIndex] = gl_SubgroupID;")), ElementsAre(4, 8));
  EXPECT_THAT(sizes_checked(shader(1, "x[0] = x[1] % gl_SubgroupSize;")), ElementsAre(4, 8, 16, 32, 64, 128));
  const Model own =
      Model::parse(std::string(Model::builtin_text("vulkan")) + "flag ~empty ssg & ext as near\n");
  EXPECT_THAT(sizes_checked(shader(5, "x[0] = 1;"), own), ElementsAre(4, 8));
}

TEST(Hardware, AFindingSaysWhatItNeeds) {
  const Model vulkan = Model::builtin("vulkan");
  const Result small =
      check(fenceline::Test::load(FENCELINE_ROOT "/litmus/gpu/subgroups-may-be-small.litmus"), vulkan,
            {.ask = {"race"}});
  EXPECT_THAT(small.findings.at(0).subgroup_sizes, ElementsAre(4, 8));
  EXPECT_THAT(to_text(small), AllOf(HasSubstr("4 or 8 lanes"), HasSubstr("SubgroupSize=N")));

  const Result wide = check(hardware_case("lockstep-in-wide-subgroups"), vulkan, {.ask = {"hang"}});
  EXPECT_TRUE(wide.findings.at(0).needs_lockstep);
  EXPECT_THAT(wide.findings.at(0).subgroup_sizes, ElementsAre(8, 16, 32, 64, 128));
  EXPECT_THAT(to_text(wide), HasSubstr("--no-lockstep"));
  EXPECT_THAT(to_json(wide),
              AllOf(HasSubstr(R"("lockstep":"either")"), HasSubstr(R"("needs_lockstep":true)")));
}

/// Invocation 0 waits for the last one, which shares its subgroup only if that has 16 lanes or more.
const char* const waits_for_a_far_lane = R"(
  if (gl_LocalInvocationIndex == 0) { while (atomicAdd(x[0], 0) == 0); }
  else if (gl_LocalInvocationIndex == 8) atomicExchange(x[0], 1);)";

TEST(Hardware, AHangThatNeedsAWideSubgroupIsNeverDenied) {
  const auto test = shader(9, waits_for_a_far_lane);
  const Model vulkan = Model::builtin("vulkan");
  EXPECT_THAT(sizes_checked(test), ElementsAre(4));
  EXPECT_THAT(check(test, vulkan, {.ask = {"hang"}}).findings.at(0).subgroup_sizes,
              ElementsAre(16, 32, 64, 128));
  EXPECT_EQ(check(test, vulkan, {.ask = {"hang"}, .lockstep = true}).hang, Verdict::Yes);
  EXPECT_EQ(check(test, vulkan, {.ask = {"hang"}, .subgroup_size = 8}).needs.lockstep, Verdict::No);
  const Result independent = check(test, vulkan, {.ask = {"hang"}, .lockstep = false});
  EXPECT_EQ(independent.hang, Verdict::No);
  EXPECT_EQ(independent.needs.lockstep, Verdict::Yes);
}

TEST(Hardware, SkippedSizesChangeNoAnswer) {
  const std::string sc = "(* fenceline: vocabulary Vulkan *)\nacyclic po | rf | co | fr\n";
  const std::string two_writers = "if (gl_LocalInvocationIndex % 8 == 0) x[0] = 1;";
  const std::string passes_a_message = R"(
    if (gl_LocalInvocationIndex == 0) { s = 1; memoryBarrier(); atomicExchange(x[0], 1); }
    if (gl_LocalInvocationIndex == 8 && atomicAdd(x[0], 0) == 1) assert(s == 1);)";
  for (const Model& model :
       {Model::builtin("vulkan"), Model::parse(sc + "flag ~empty (W * W) & loc & ssg & ext as race\n")}) {
    for (const std::string& code : {two_writers, passes_a_message, std::string(waits_for_a_far_lane)}) {
      const auto answers = [&](std::optional<int> size) {
        const Result result =
            check(shader(9, code), model, {.ask = {"race", "assert_fails", "hang"}, .subgroup_size = size});
        return std::array{result.race().value(), result.assert_fails.value(), result.hang.value()};
      };
      std::array<Verdict, 3> with_some_size{};
      for (const int size : {4, 8, 16, 128})
        std::ranges::transform(with_some_size, answers(size), with_some_size.begin(), checks::on_either);
      EXPECT_EQ(answers(std::nullopt), with_some_size) << code;
    }
  }
}

TEST(Hardware, ANoteAboutSomeSizesNamesThem) {
  const Result result = check(shader(1, "while (gl_SubgroupSize == 8);"), Model::builtin("vulkan"));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("with 8 lanes in a subgroup, no execution")));
}

TEST(Hardware, EveryCommandNamesTheSchedulers) {
  const auto test = fenceline::Test::load(FENCELINE_ROOT "/litmus/gpu/look-back-by-block-id.litmus");
  const Model ptx = Model::builtin("ptx");
  for (const std::string& report :
       {to_text(check(test, ptx)), to_text(explain(test, ptx)), to_text(fix(test, ptx))})
    EXPECT_THAT(report, AllOf(HasSubstr("MAY HANG under obe"), HasSubstr("--scheduler lobe")));
  const Comparison comparison = compare(test, {ptx, Model::builtin("sc")});
  EXPECT_THAT(to_table(comparison), AllOf(HasSubstr("hang under lobe"), HasSubstr("the scheduler obe")));
  SuiteTable suite;
  suite.add(comparison);
  EXPECT_THAT(suite.text(), HasSubstr("hang under obe"));
}

TEST(Hardware, ExecutionsOfEachSizeAreVisitedAndCounted) {
  const auto test = hardware_case("size-is-a-value");
  const Model vulkan = Model::builtin("vulkan");
  std::vector<std::string> seen;
  EXPECT_TRUE(for_each_execution(test, vulkan, [&](const ExecutionView& view) {
    seen.push_back(view.witness().state.at(0).second);
    EXPECT_EQ(std::to_string(view.witness().subgroup_size.value_or(0)), seen.back());
    return !view.relation("co").empty();
  }));
  EXPECT_THAT(seen, ElementsAre("4", "8", "16", "32", "64", "128"));
  EXPECT_EQ(check(test, vulkan, {.ask = {"executions"}}).executions, 6U);
  EXPECT_EQ(explain(test, vulkan, {.state = "x=64"}).allowed, Verdict::Yes);
  const Result capped = check(test, vulkan, {.max_states = 5});
  EXPECT_EQ(capped.states.size(), 5U);
  EXPECT_FALSE(capped.states_complete);
}

TEST(Hardware, ASpentTimeoutLeavesEveryCaseUnknown) {
  const Options spent{.timeout = std::chrono::seconds(1),
                      .started = std::chrono::steady_clock::now() - std::chrono::seconds(2)};
  const Model vulkan = Model::builtin("vulkan");
  const Result result = check(hardware_case("size-is-a-value"), vulkan, spent);
  EXPECT_EQ(result.holds, Verdict::Unknown);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("timeout of 1 s")));
  EXPECT_EQ(compare(hardware_case("size-is-a-value"), {vulkan, vulkan}, spent).agreement(),
            Agreement::Undecided);
}

TEST(Hardware, AShaderTooSmallToHaveTwoSubgroupsGetsNoSubgroupScope) {
  const Model vulkan = Model::builtin("vulkan");
  const auto ordered = shader(2,
                              "if (gl_LocalInvocationIndex == 0) s = 1; barrier(); "
                              "if (gl_LocalInvocationIndex == 1) assert(s == 1);");
  EXPECT_THAT(weaken(ordered, vulkan).text, Not(HasSubstr("ubgroup")));
  EXPECT_THAT(weaken(ordered, vulkan, {.subgroup_size = 32}).text, HasSubstr("gl_ScopeSubgroup"));
  const Fix mended = fix(shader(2,
                                "if (gl_LocalInvocationIndex == 0) x[0] = 1; barrier(); "
                                "if (gl_LocalInvocationIndex == 1) x[1] = x[0];"),
                         vulkan);
  EXPECT_EQ(mended.status, Fix::Status::Changed);
  EXPECT_THAT(mended.text, Not(HasSubstr("ubgroup")));
}

TEST(Hardware, WeakeningKeepsABarrierThatSmallSubgroupsNeed) {
  const auto test = shader(5,
                           "if (gl_LocalInvocationIndex == 0) s = 1; barrier(); "
                           "if (gl_LocalInvocationIndex == 4) assert(s == 1);");
  const Model vulkan = Model::builtin("vulkan");
  EXPECT_THAT(weaken(test, vulkan).text, Not(HasSubstr("gl_ScopeSubgroup")));
  EXPECT_THAT(weaken(test, vulkan, {.subgroup_size = 8}).text, HasSubstr("gl_ScopeSubgroup"));
}

}  // namespace
}  // namespace fenceline
