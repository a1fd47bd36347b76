#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

Explanation explain_example(const std::string& path, const ExplainOptions& what = {}) {
  const Test test = Test::load(FENCELINE_ROOT "/litmus/" + path + ".litmus");
  return explain(test, Model::builtin(test.default_model()), what);
}

/// The relations of the steps, each with those it follows from in brackets.
std::string outline(const std::vector<Step>& steps) {
  std::string text;
  for (const Step& step : steps) {
    text += (text.empty() ? "" : " ") + step.relation;
    if (!step.because.empty()) text += "(" + outline(step.because) + ")";
  }
  return text;
}

TEST(Explain, UnfoldsTheShortestCycleOfTheAxiom) {
  const Explanation explanation = explain_example("c/mp");
  EXPECT_EQ(explanation.allowed, Verdict::No);
  ASSERT_EQ(explanation.reasons.size(), 1U);
  EXPECT_EQ(explanation.reasons[0].axiom, "coherence");
  EXPECT_EQ(outline(explanation.reasons[0].cycle), "hb(po rf po) fr(rf co)");
}

TEST(Explain, GivesEachReasonOnce) {
  const auto test =
      fenceline::Test::parse("C++ t\n{ std::atomic<int> x; }\nthreads(3) { x++; }\nexists (x == 1)");
  const Explanation explanation = explain(test, Model::builtin("cpp20"));
  EXPECT_EQ(std::ranges::count(explanation.reasons, "atomicity", &Reason::axiom), 1);
  EXPECT_GE(std::ranges::count(explanation.reasons, "coherence", &Reason::axiom), 1);
}

TEST(Explain, GivesTheReasonThatMattersBeforeTheAbsurdOnes) {
  EXPECT_EQ(outline(explain_example("deadlock/unlock-then-lock").reasons.at(0).cycle),
            "hb(po rf po) fr(rf co)");
}

TEST(Explain, GivesAnExecutionForAnAllowedState) {
  const Explanation explanation = explain_example("c/mp", {.state = "1:r0=0 /\\ 1:r1=1"});
  EXPECT_EQ(explanation.allowed, Verdict::Yes);
  ASSERT_EQ(explanation.executions.size(), 1U);
  EXPECT_THAT(explanation.executions[0].state,
              testing::ElementsAre(testing::Pair("1:r0", "0"), testing::Pair("1:r1", "1")));
  EXPECT_EQ(explain_example("c/mp", {.all = true}).executions.size(), 3U);
}

TEST(Explain, MarksTheAccessesThatRace) {
  const Explanation explanation = explain_example("cpp/message-passing-relaxed");
  const auto race = std::ranges::find(explanation.result.findings, "race", &Finding::question);
  ASSERT_NE(race, explanation.result.findings.end());
  std::vector<std::string> culprits;
  for (const Witness::Event& event : race->witness.events) {
    if (event.culprit) culprits.push_back(event.location);
  }
  EXPECT_THAT(culprits, testing::ElementsAre("data", "data"));
}

TEST(Explain, PutsAFindingBeforeTheReasonsForAClaimThatHolds) {
  EXPECT_THAT(to_text(explain_example("deadlock/unlock-then-lock")),
              testing::ContainsRegex("A deadlock-prone reordering.*Reason 1 of"));
}

TEST(Explain, UnfoldsALongChainOfDefinitions) {
  constexpr int length = 9500;
  std::string text = "let a0 = po | rf | co | fr\n";
  for (int i = 1; i <= length; ++i)
    text += "let a" + std::to_string(i) + " = a" + std::to_string(i - 1) + "; [M]\n";
  const Model model = Model::parse(text + "acyclic a" + std::to_string(length));
  const Explanation explanation = explain(fenceline::Test::load(FENCELINE_ROOT "/litmus/c/sb.litmus"), model);
  ASSERT_EQ(explanation.reasons.size(), 1U);
  EXPECT_THAT(to_text(explanation), testing::HasSubstr("-po->"));
}

}  // namespace
}  // namespace fenceline
