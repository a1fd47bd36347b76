#include <gmock/gmock.h>
#include <unistd.h>

#include <fenceline/portability.hpp>

#include <filesystem>
#include <fstream>

namespace fenceline {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

fenceline::Test example(const std::string& name) {
  return fenceline::Test::load(FENCELINE_ROOT "/litmus/" + name + ".litmus");
}

Comparison compared(const std::string& name, const std::vector<std::string>& texts,
                    const Options& options = {}, const CompareOptions& how = {}) {
  std::vector<ColumnSpec> columns;
  columns.reserve(texts.size());
  for (const std::string& text : texts) columns.push_back(ColumnSpec::parse(text));
  return compare(example(name), columns, options, how);
}

Portability portability_of(const fenceline::Test& test, const Options& options = {}) {
  return portability(test, Model::builtin(test.default_model()), options);
}

std::vector<int> every_size() { return {4, 8, 16, 32, 64, 128}; }

TEST(ColumnSpec, ReadsEachOption) {
  const std::string text =
      "vulkan:scheduler=hsa-obe:subgroup-scheduler=obe:lockstep=no:subgroup-size=8:bound=3:variant=nochains";
  const ColumnSpec column = ColumnSpec::parse(text);
  EXPECT_EQ(column.name, text);
  EXPECT_EQ(column.model.name(), "vulkan");
  EXPECT_EQ(column.options, (ColumnOptions{Scheduler::HsaObe, Scheduler::Obe, false, 8, 3}));
  EXPECT_EQ(ColumnSpec::parse("ptx:lockstep").options.lockstep, true);
  EXPECT_EQ(ColumnSpec::parse("ptx:no-lockstep").options.lockstep, false);
}

TEST(ColumnSpec, RefusesWhatItDoesNotUnderstand) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"sc:shceduler=obe", "did you mean 'scheduler'"},
      {"sc:scheduler=lobo", "did you mean 'lobe'"},
      {"sc:", "not one of the options"},
      {"sc:lockstep=", "takes one of yes, no"},
      {"sc:subgroup-size=129", "from 1 to 128"},
      {"sc:bound=2x", "not '2x'"},
      {"sc:lockstep:no-lockstep", "given twice"},
      {"sc:variant=nochains", "sc has no variant"},
      {"vulcan:lockstep", "no built-in model 'vulcan'"},
      {"no:such.cat:bound=2", "no:such.cat: error"}};
  for (const auto& one : cases) {
    EXPECT_THAT([&] { ColumnSpec::parse(one.first); }, testing::ThrowsMessage<Error>(HasSubstr(one.second)));
  }
}

TEST(ColumnSpec, APathKeepsItsColonsAndAVariantItsColumn) {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "-model:bound=2";
  std::ofstream(path) << R"(acyclic (if "weak" then po & loc else po) | rf | co | fr)";
  EXPECT_EQ(ColumnSpec::parse(path).options, ColumnOptions());
  const Comparison both = compared("c/sb", {path, path + ":variant=weak"});
  std::filesystem::remove(path);
  EXPECT_EQ(both.columns[0].result->holds, Verdict::No);
  EXPECT_EQ(both.columns[1].result->holds, Verdict::Yes);
}

TEST(Columns, TheirOwnOptionsWin) {
  const Comparison sizes = compared("gpu/subgroups-may-be-small", {"vulkan", "vulkan:subgroup-size=8"},
                                    {.subgroup_size = 32}, {.explain = true});
  EXPECT_EQ(sizes.columns[0].result->race(), Verdict::No);
  EXPECT_EQ(sizes.columns[1].result->race(), Verdict::Yes);
  EXPECT_EQ(sizes.columns[0].state_explanations.at(0).allowed, Verdict::No);
  EXPECT_EQ(sizes.columns[1].state_explanations.at(0).allowed, Verdict::Yes);
  EXPECT_THAT(to_table(sizes), HasSubstr("assumed for vulkan:subgroup-size=8: the scheduler obe"));
  EXPECT_THAT(
      to_json(sizes, 1),
      AllOf(HasSubstr(R"("model":"vulkan:subgroup-size=8")"),
            HasSubstr(R"("agreement":"differs","changed_states":[{"state":"x=1","allowed":"yes"}])")));
}

TEST(Columns, CanBeProvedToAgreeOnDifferentHardware) {
  EXPECT_EQ(compared("gpu/subgroups-may-be-small", {"vulkan:subgroup-size=4", "vulkan:subgroup-size=8"})
                .agreement(),
            Agreement::Same);
  EXPECT_EQ(compared("gpu/wait-inside-workgroup", {"vulkan", "vulkan:lockstep"}).agreement(),
            Agreement::Same);
  EXPECT_TRUE(compared("gpu/wait-inside-workgroup", {"vulkan", "vulkan:no-lockstep"}).differs());
}

TEST(SuiteDiff, ListsTheStatesThatChanged) {
  SuiteTable diff({.format = TableFormat::Markdown, .only_differences = true});
  SuiteTable whole({.format = TableFormat::Markdown});
  for (const char* const name : {"c/sb", "c/mp-relaxed"}) {
    for (SuiteTable* const table : {&diff, &whole}) table->add(compared(name, {"sc", "tso"}));
  }
  EXPECT_THAT(diff.text(), testing::EndsWith("|---|\n| SB | 0:r0=0 1:r0=0 | no | yes |\n"));
  EXPECT_THAT(whole.text(), Not(HasSubstr("changed")));
}

TEST(Portability, FindsTheWeakestPromises) {
  using enum Scheduler;
  const auto weakest = [](const std::string& name) {
    const Portability table = portability_of(example("gpu/" + name));
    EXPECT_TRUE(table.weakest_is_proved) << name;
    return table.weakest;
  };
  EXPECT_THAT(weakest("look-back-by-block-id"),
              ElementsAre(Promise{Lobe, Unfair, true, true, {32}}, Promise{Hsa, Unfair, true, true, {32}}));
  EXPECT_THAT(weakest("look-back-by-ticket"), ElementsAre(Promise{Obe, Unfair, true, true, {32}}));
  EXPECT_THAT(weakest("lock-inside-warp"), ElementsAre(Promise{Unfair, Unfair, false, true, {32}}));
  EXPECT_THAT(weakest("barrier-across-workgroups"),
              ElementsAre(Promise{Fair, Unfair, true, true, every_size()}));
  EXPECT_THAT(weakest("subgroups-may-be-small"),
              ElementsAre(Promise{Unfair, Unfair, true, true, {16, 32, 64, 128}}));
  EXPECT_THAT(weakest("lock-no-fences"), IsEmpty());
}

TEST(Portability, EachCellIsWhatCheckSays) {
  for (const char* const name :
       {"gpu/look-back-by-block-id", "gpu/wait-inside-workgroup", "gpu/lock-inside-warp"}) {
    const auto test = example(name);
    const Model model = Model::builtin(test.default_model());
    const Portability table = portability(test, model);
    ASSERT_EQ(table.hangs.size(), 24U);
    for (const Portability::HangRow& row : table.hangs) {
      for (std::size_t i = 0; i < row.hang.size(); ++i) {
        const ColumnOptions cell{row.scheduler, row.subgroup_scheduler, row.lockstep,
                                 table.subgroup_sizes[i]};
        EXPECT_EQ(check(test, model, cell.applied_to({.ask = {"hang"}, .survey_progress = false})).hang,
                  row.hang[i]);
      }
    }
    EXPECT_EQ(table.fails_as_assumed == Verdict::Yes, check(test, model).has_violation());
    EXPECT_EQ(table.agreement(), Agreement::Differs);
  }
}

TEST(Portability, AnOptionNarrowsIt) {
  const Portability table = portability_of(example("gpu/subgroups-may-be-small"),
                                           {.scheduler = Scheduler::Obe, .subgroup_size = 32});
  EXPECT_EQ(table.hangs.size(), 4U);
  EXPECT_EQ(table.agreement(), Agreement::Same);
  EXPECT_THAT(to_table(table), AllOf(HasSubstr("It needs: nothing."),
                                     HasSubstr("Tried only with: the scheduler obe; subgroups of 32.")));
  EXPECT_THAT(to_json(portability_of(example("gpu/subgroups-may-be-small"), {.ask = {"race"}})),
              HasSubstr(R"("verdicts":{"race":["yes","yes","no","no","no","no"]},"hangs":[])"));
}

TEST(Portability, ClaimsNothingWithoutTime) {
  const Options spent{.timeout = std::chrono::seconds(1),
                      .started = std::chrono::steady_clock::now() - std::chrono::seconds(2)};
  const Portability table = portability_of(example("gpu/wait-inside-workgroup"), spent);
  EXPECT_THAT(table.weakest, IsEmpty());
  EXPECT_FALSE(table.weakest_is_proved);
  EXPECT_EQ(table.fails_as_assumed, Verdict::Unknown);
  EXPECT_EQ(table.agreement(), Agreement::Undecided);
  EXPECT_THAT(to_table(table), HasSubstr("It is unknown whether any promise is enough."));
}

TEST(Portability, RefusesOtherTestsAndQuestions) {
  EXPECT_THROW(portability_of(example("c/sb")), Error);
  EXPECT_THROW(portability_of(example("gpu/lock"), {.ask = {"states"}}), Error);
}

}  // namespace
}  // namespace fenceline
