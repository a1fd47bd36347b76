#include <fenceline/report.hpp>

#include <gmock/gmock.h>

#include <random>

#include "report/picture/layout.hpp"
#include "samples.hpp"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Text, GivesVerdictsAndStates) {
  EXPECT_EQ(to_text(samples::result()), R"(MP  (cpp20)

  exists (1:r0=1)   allowed
  data race         none
  hang              none, if the scheduler is fair and stores become visible
  final states      2
                    1:r0=0 x=1
                    1:r0=1 x=1  <- the outcome
)");
}

TEST(Text, PointsToTheNextCommandsOnlyAfterAFinding) {
  Result result = samples::result();
  EXPECT_THAT(to_text(result, {.arguments = "mp.litmus"}), Not(HasSubstr("See it")));
  result.flags["race"] = Verdict::Yes;
  result.findings = {{"race", {"line 4 races with line 9"}}};
  EXPECT_THAT(
      to_text(result, {.arguments = "mp.litmus"}),
      AllOf(HasSubstr("RACE"), HasSubstr("line 4 races with line 9"), HasSubstr("fenceline fix mp.litmus")));
}

TEST(Text, SaysWhatProgressAKernelNeeds) {
  Result result = samples::result();
  result.needs = {
      {{Scheduler::Fair, Verdict::No}, {Scheduler::Obe, Verdict::Yes}, {Scheduler::Lobe, Verdict::Yes}},
      Verdict::Yes};
  EXPECT_THAT(to_text(result), AllOf(HasSubstr("ends under fair"), HasSubstr("MAY HANG under obe, lobe"),
                                     HasSubstr("resident"), HasSubstr("independent thread scheduling")));
}

TEST(Text, CountsStatesThatItDoesNotList) {
  Result result = samples::result();
  result.states_complete = false;
  EXPECT_THAT(to_text(result, {.listed_states = 1}), AllOf(HasSubstr("at least 2"), Not(HasSubstr("x=1"))));
}

TEST(Herd, WritesALogEntry) {
  EXPECT_EQ(to_herd(samples::result()), R"(Test MP Allowed
States 2
1:r0=0; [x]=1;
1:r0=1; [x]=1;
Ok
Witnesses
Positive: 1 Negative: 1
Condition exists (1:r0=1)
Observation MP Sometimes 1 1
Time MP 0.00

)");
}

TEST(Herd, CountsExecutionsForTheClaimAndMarksRaces) {
  Result result = samples::result();
  result.quantifier = Quantifier::NotExists;
  result.holds = Verdict::No;
  result.flags["race"] = Verdict::Yes;
  result.executions = 7;
  result.satisfying_executions = 2;
  EXPECT_THAT(to_herd(result), AllOf(HasSubstr("Forbidden"),
                                     HasSubstr("Undef\nWitnesses\nPositive: 5 Negative: 2\nFlag *undef*"),
                                     HasSubstr("Sometimes 2 5")));
}

TEST(Herd, WritesNamesThatHerdsToolsCanRead) {
  Result result = samples::result();
  result.test = "a test (é)";
  result.variables = {{"a[1]"}, {"n[1].next", false, false, true}, {"m[1][2]"}, {"0:v[1]", true}};
  result.states = {{1, 8, -3, 4}};
  result.satisfies = {true};
  result.addresses = {{8, "&n[2]"}};
  EXPECT_THAT(to_herd(result), AllOf(HasSubstr("Test a_test_____ Allowed"),
                                     HasSubstr("\na[1]=1; [n.1.next]=n.2; [m.1.2]=-3; 0:v.1=4;\n")));
}

TEST(Herd, ClaimsNothingThatIsUndecided) {
  const auto no_entry = AllOf(testing::StartsWith("Warning: "), Not(HasSubstr("Test ")));
  Result result = samples::result();
  result.hang = Verdict::Unknown;
  EXPECT_THAT(to_herd(result), AllOf(HasSubstr("\nOk\n"), HasSubstr("unknown: hang")));
  result.states_complete = false;
  EXPECT_THAT(to_herd(result), AllOf(HasSubstr("\nLoop Ok\n"), HasSubstr("Sometimes")));
  result.satisfies = {true, true};
  EXPECT_THAT(to_herd(result), no_entry) << "it is not proved to be Always";
  result = samples::result();
  result.flags["race"] = Verdict::Unknown;
  EXPECT_THAT(to_herd(result), no_entry);
  result = samples::result();
  result.holds = Verdict::Unknown;
  EXPECT_THAT(to_herd(result), no_entry);
}

TEST(Text, SaysAHandshakeQuietly) {
  Result result = samples::result();
  result.deadlock_prone = Verdict::Yes;
  result.findings = {{.question = "deadlock_prone", .is_handshake = true}};
  EXPECT_THAT(to_text(result, {.arguments = "t.litmus"}),
              AllOf(HasSubstr("a handshake relies on"), Not(HasSubstr("DEADLOCK")), Not(HasSubstr("Mend"))));
  EXPECT_THAT(to_json(result),
              AllOf(HasSubstr(R"("deadlock_prone":"yes")"), HasSubstr(R"("is_handshake":true)")));
}

TEST(Json, IsOneLine) {
  EXPECT_EQ(to_json(samples::result()),
            R"json({"file":"mp.litmus","test":"MP","model":"cpp20","condition":"exists (1:r0=1)",)json"
            R"("verdicts":{"holds":"yes","race":"no","hang":"no"},"notes":[],"findings":[],)"
            R"("states_complete":true,"states":[{"1:r0":0,"x":1},{"1:r0":1,"x":1}]})"
            "\n");
  EXPECT_EQ(to_json(Error("bad", {"a.litmus", 7, 12}), "a.litmus", "sc"),
            R"({"file":"a.litmus","model":"sc","error":{"line":7,"column":12,"message":"bad"}})"
            "\n");
}

TEST(Json, KeepsUnknownApartFromNoAndUnsupported) {
  Result result = samples::result();
  result.executions_asked = true;
  result.queries = {
      {"", 1, true, Verdict::Yes}, {"", 2, true, Verdict::No}, {"", 3, true, Verdict::Unknown}, {}};
  result.variables[1].is_unsigned = true;
  result.states[0][1] = -1;
  EXPECT_THAT(to_json(result),
              AllOf(HasSubstr(R"("executions":"unknown","queries":[true,false,"unknown",null])"),
                    HasSubstr("18446744073709551615")));
}

TEST(Explanation, UnfoldsTheCycleAndGivesEachReadsSource) {
  EXPECT_THAT(
      to_text(samples::forbidden()),
      AllOf(HasSubstr("The outcome 1:r0=1 is forbidden."), HasSubstr("axiom coherence (cpp20.cat, line 40)"),
            HasSubstr("reads from b (P0, line 5)"), HasSubstr("* d: R x = 0"), HasSubstr("line 9 via 12"),
            HasSubstr("reads the initial value"), HasSubstr("coherence: init x -> a"),
            HasSubstr("\n  a -hb-> d"), HasSubstr("\n    b -sw-> c")));
}

TEST(Explanation, IsDrawnWithALegend) {
  const auto drawn = AllOf(HasSubstr("<svg"), HasSubstr("b: W y = 1"), HasSubstr("sw: synchronises with"),
                           Not(HasSubstr("rmw")));
  EXPECT_THAT(to_svg(samples::forbidden()), drawn);
  EXPECT_THAT(to_html(samples::forbidden()),
              AllOf(drawn, Not(HasSubstr("<?xml")), Not(HasSubstr("id=\"node"))));
}

TEST(Explanation, LeadsWithTheWorstFindingUnlessAnOutcomeWasGiven) {
  Explanation explanation = samples::forbidden();
  explanation.result.findings = {{"hang", {}, samples::message_passing()},
                                 {"race", {}, samples::message_passing()}};
  const auto in_order = [&](std::initializer_list<const char*> parts) {
    for (const std::string& text : {to_text(explanation), to_dot(explanation), to_html(explanation)}) {
      std::size_t at = 0;
      for (const char* const part : parts) ASSERT_NE(at = text.find(part, at), std::string::npos) << part;
    }
  };
  in_order({"There is a data race. It can hang.", "A data race", "A hang", "is forbidden", "Forbidden by"});
  explanation.outcome_was_given = true;
  in_order({"is forbidden", "Forbidden by", "A data race", "A hang"});
}

TEST(Explanation, IsNotDrawnOnceCancelled) {
  const std::stop_source stop;
  stop.request_stop();
  const Options limits{.cancel = stop.get_token()};
  EXPECT_THROW(to_dot(samples::forbidden(), limits), OutOfTime);
  EXPECT_THROW(to_svg(samples::forbidden(), limits), OutOfTime);
  EXPECT_THAT(to_html(samples::forbidden(), limits),
              AllOf(Not(HasSubstr("<svg")), HasSubstr("not drawn"), HasSubstr("b: W y = 1")));
}

TEST(Layout, EachArrowJoinsItsBoxesAndEntersNone) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    Witness witness{std::vector<Witness::Thread>(4, {"P"})};
    for (std::size_t i = 0; i < 24; ++i)
      witness.events.push_back({.thread = i / 6, .text = std::string(random() % 70, 'x')});
    for (int i = 0; i < 12; ++i)
      witness.edges.push_back({i % 4 == 0 ? "rf" : "co", random() % 24, random() % 24});
    const report::Layout layout = report::lay_out(witness, Deadline());
    ASSERT_EQ(layout.nodes.size(), 24U);
    ASSERT_FALSE(layout.arrows.empty());
    for (const report::Arrow& arrow : layout.arrows) {
      EXPECT_TRUE(layout.nodes[arrow.from].box.contains(arrow.path.front(), 1)) << round;
      EXPECT_TRUE(layout.nodes[arrow.to].box.contains(arrow.path.back(), 1)) << round;
      for (const report::Point point : report::samples(arrow.path)) {
        for (const report::Node& node : layout.nodes) ASSERT_FALSE(node.box.contains(point, -1)) << round;
      }
    }
  }
}

TEST(Comparison, MarksTheRowsThatDiffer) {
  EXPECT_EQ(to_table(samples::comparison()), R"(MP

                      strong      weak
    1:r0=0 x=1        yes         yes
  * 1:r0=1 x=1        no          yes

  * exists (1:r0=1)   forbidden   allowed
    data race         none        none
    hang              none        none

  * the models differ
  weak: a fence was weakened
  other: not run: it has no proxies
)");
}

TEST(Comparison, HasTheSameTableInEachFormat) {
  EXPECT_THAT(to_table(samples::comparison(), {TableFormat::Markdown}),
              HasSubstr("| **1:r0=1 x=1** | no | yes |\n"));
  EXPECT_THAT(to_table(samples::comparison(), {TableFormat::Csv}),
              testing::StartsWith("MP,strong,weak,differs\n1:r0=0 x=1,yes,yes,no\n1:r0=1 x=1,no,yes,yes\n"));
  EXPECT_THAT(to_table(samples::comparison(), {.only_differences = true}), Not(HasSubstr("1:r0=0")));
}

TEST(Comparison, UnknownIsNoDifference) {
  Comparison comparison = samples::comparison();
  EXPECT_TRUE(comparison.differs());
  comparison.columns[0].result->holds = Verdict::Unknown;
  comparison.states[1].allowed[0] = Verdict::Unknown;
  EXPECT_FALSE(comparison.differs());
}

Comparison agreed() {
  Comparison comparison = samples::comparison();
  comparison.columns.pop_back();
  comparison.columns[0].result = comparison.columns[1].result;
  comparison.states[1].allowed = {Verdict::Yes, Verdict::Yes};
  return comparison;
}

TEST(Comparison, AnUnknownOrMissingAnswerIsNoAgreement) {
  EXPECT_EQ(agreed().agreement(), Agreement::Same);
  std::vector<Comparison> open(4, agreed());
  open[0].columns[0].result->hang = Verdict::Unknown;
  open[1].columns[0].result->flags.clear();
  open[2].columns[0].result->states_complete = false;
  open[3].columns[0] = {"strong", std::nullopt, Error("no proxies"), true};
  for (const Comparison& comparison : open) {
    EXPECT_EQ(comparison.agreement(), Agreement::Undecided);
    SuiteTable table({.only_differences = true});
    table.add(agreed());
    table.add(comparison);
    EXPECT_THAT(table.text(),
                AllOf(HasSubstr("differ on 0 of 2 tests, and may differ on 1 more"), HasSubstr("? MP")));
    if (&comparison >= &open[2]) {
      EXPECT_THAT(table.text(), AllOf(HasSubstr("undecided (+0 -0 ?1)"), Not(HasSubstr("same"))));
    }
  }
  EXPECT_THAT(to_table(open[0], {TableFormat::Csv}), HasSubstr("hang,UNKNOWN,none,unknown\n"));
  EXPECT_THAT(to_table(open[1], {TableFormat::Markdown}), HasSubstr("| *data race* | n/a | none |"));
  EXPECT_THAT(to_table(open[2]), HasSubstr("? other states"));
  open[1].columns[1].result->flags["race"] = Verdict::Yes;
  EXPECT_EQ(open[1].agreement(), Agreement::Differs);
}

TEST(Suite, SaysWhichModelAllowsASubset) {
  Comparison same = samples::comparison();
  same.test = "agreed";
  same.columns[0].result = same.columns[1].result;
  same.states[1].allowed[0] = Verdict::Yes;
  SuiteTable table({.format = TableFormat::Markdown, .only_differences = true});
  table.add(samples::comparison());
  table.add(same);
  EXPECT_THAT(
      table.text(),
      AllOf(HasSubstr("differ on 1 of 2 tests"), HasSubstr("| **MP** | forbidden (1) | allowed (2) |"),
            HasSubstr("| strong |  | subset (-1) |"), HasSubstr("| weak | superset (+1) |  |"),
            Not(HasSubstr("agreed")), HasSubstr("other can express none")));
  same.columns.pop_back();
  EXPECT_THROW(table.add(same), Error);
}

TEST(UsersText, StaysTextInEveryFormat) {
  Explanation explanation = samples::forbidden();
  Reason& reason = explanation.reasons[0];
  Witness& witness = reason.candidate;
  for (std::string* text :
       {&explanation.result.test, &explanation.outcome, &reason.axiom, &reason.text, &reason.cycle[0].text,
        &witness.events[1].text, &witness.threads[0].group, &witness.edges[0].relation}) {
    *text = samples::hostile;
  }
  Comparison comparison = samples::comparison();
  comparison.test = comparison.columns[0].model = samples::hostile;
  comparison.columns[0].explanation = explanation;

  const auto harmless = AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xff")));
  const auto escaped = AllOf(harmless, HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script")));
  EXPECT_THAT(to_text(explanation), harmless);
  EXPECT_THAT(to_herd(explanation.result), harmless);
  EXPECT_THAT(to_json(explanation), AllOf(harmless, HasSubstr(R"(alert(\"x\"))")));
  EXPECT_THAT(to_svg(explanation), AllOf(escaped, HasSubstr("|\\N?")));
  EXPECT_THAT(to_html(explanation), escaped);
  EXPECT_THAT(to_table(comparison, {TableFormat::Html}), AllOf(escaped, HasSubstr("href=\"#model-0\"")));
  EXPECT_THAT(to_table(comparison, {TableFormat::Markdown}), AllOf(escaped, HasSubstr("\\|")));
  EXPECT_THAT(to_table(comparison, {TableFormat::Csv}),
              AllOf(harmless, testing::StartsWith(R"("'=1+<script>alert(""x""))")));
}

}  // namespace
}  // namespace fenceline
