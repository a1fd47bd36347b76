#include <fenceline/fenceline.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

namespace fenceline {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Contrast between(const std::string& first, const std::string& second, const ContrastOptions& how = {}) {
  return contrast(Model::builtin(first), Model::builtin(second), how);
}

/// The one difference, which the second model must allow.
Contrast::Difference only_difference(const Contrast& found, const std::string& axiom) {
  EXPECT_EQ(found.differences.size(), 1);
  const Contrast::Difference& difference = found.differences.at(0);
  EXPECT_EQ(difference.weaker, 1);
  EXPECT_EQ(difference.allowed.allowed, Verdict::Yes);
  EXPECT_EQ(difference.forbidden.reasons.at(0).axiom, axiom);
  return difference;
}

TEST(Contrast, TsoAddsStoreBuffering) {
  const Contrast found = between("sc", "tso");
  const std::string text = only_difference(found, "sequential-consistency").test.text();
  EXPECT_THAT(text, ContainsRegex("P0 \\{\n  x.store\\(1, std::memory_order_relaxed\\);\n  int r0 = y.load"));
  EXPECT_THAT(text, HasSubstr("exists (0:r0 == 0 /\\ 1:r0 == 0)"));
  EXPECT_EQ(found.proved_events, (std::array{3, 3}));
}

TEST(Contrast, Cpp20AddsLoadBuffering) {
  EXPECT_THAT(only_difference(between("rc11", "cpp20"), "no-thin-air").test.text(),
              HasSubstr("exists (0:r0 == 1 /\\ 1:r0 == 1)"));
}

TEST(Contrast, VulkanAddsStoreBufferingWithSeqCst) {
  const std::string text = only_difference(between("cpp20", "vulkan"), "seq-cst").test.text();
  EXPECT_THAT(text, HasSubstr("exists (0:r0 == 0 /\\ 1:r0 == 0)"));
  EXPECT_THAT(text, Not(ContainsRegex("relaxed|acquire|release")));
}

TEST(Contrast, FindsTheIssueOfTheSeqCstRule) {
  EXPECT_EQ(only_difference(between("cpp20-strict", "cpp20"), "single-total-order").events, 5);
}

TEST(Contrast, AModelDoesNotDifferFromItself) {
  for (const std::string& name : Model::builtin_names()) {
    // It has no atomics of C++.
    if (name == "linux") continue;
    const Contrast found = between(name, name, {.events = 5});
    EXPECT_TRUE(found.differences.empty()) << name;
    EXPECT_EQ(found.proved_events, (std::array{5, 5})) << name;
  }
}

struct Axiom {
  std::string model;
  std::string name;
  /// Of the smallest test that misses it; or, if that is 0, up to which it is shown to be redundant.
  int events = 0;
  int redundant_up_to = 4;
};

TEST(Contrast, NoticesADeletedAxiom) {
  const std::vector<Axiom> axioms = {{"sc", "sequential-consistency", 2},
                                     {"sc", "atomicity", 2},
                                     {"tso", "coherence", 2},
                                     {"tso", "atomicity", 2},
                                     {"tso", "total-store-order", 4},
                                     {"rc11", "coherence", 2},
                                     {"rc11", "atomicity", 2},
                                     {"rc11", "seq-cst", 4},
                                     {"rc11", "no-thin-air", 4},
                                     {"cpp20", "coherence", 2},
                                     {"cpp20", "atomicity", 2},
                                     {"cpp20", "seq-cst", 4},
                                     {"cpp20", "no-thin-air", 4},
                                     {"cpp20-strict", "coherence", 2},
                                     {"cpp20-strict", "atomicity", 2},
                                     {"cpp20-strict", "no-thin-air", 4},
                                     {"cpp20-strict", "seq-cst", 0},
                                     {"cpp20-strict", "single-total-order", 5},
                                     {"ptx", "coherence", 3},
                                     {"ptx", "fence-sc", 0},
                                     {"ptx", "no-thin-air", 4},
                                     {"ptx", "sequential-consistency-per-location", 2},
                                     {"ptx", "causality", 3},
                                     {"ptx", "atomicity", 2},
                                     {"ptx", "strong-writes-are-ordered", 2},
                                     {"vulkan", "acyclicity", 2},
                                     {"vulkan", "atomicity", 2},
                                     {"vulkan", "final-value", 2},
                                     {"vulkan", "visible-to", 0}};
  for (const Axiom& axiom : axioms) {
    SCOPED_TRACE(axiom.model + ' ' + axiom.name);
    const std::string whole = Model::builtin_text_with_includes(axiom.model);
    const std::string without = std::regex_replace(
        whole, std::regex("\n(acyclic|irreflexive|empty) .* as " + axiom.name + "\n"), "\n");
    ASSERT_NE(without, whole);
    const Contrast found = contrast(Model::builtin(axiom.model), Model::parse(without),
                                    {axiom.events > 0 ? std::nullopt : std::optional(axiom.redundant_up_to)});
    EXPECT_EQ(found.cut_short, std::nullopt);
    EXPECT_EQ(found.differences.empty() ? 0 : found.differences.front().events, axiom.events);
    for (const Contrast::Difference& difference : found.differences) EXPECT_EQ(difference.weaker, 1);
  }
}

TEST(Contrast, ARaceCanBeTheDifference) {
  const std::string whole = Model::builtin_text_with_includes("cpp20");
  const Model stricter = Model::parse(
      std::regex_replace(whole, std::regex("conflict \\\\ \\(A \\* A\\)"), "conflict \\ (SC * SC)"));
  const Contrast found = contrast(stricter, Model::builtin("cpp20"), {.events = 2});
  ASSERT_EQ(found.differences.size(), 1);
  EXPECT_TRUE(found.differences[0].is_race);
  EXPECT_EQ(found.differences[0].weaker, 0);
  EXPECT_EQ(found.proved_events, (std::array{1, 2}));
}

TEST(Contrast, FindsADifferenceOfScopes) {
  const std::string whole = Model::builtin_text_with_includes("ptx");
  const Model unscoped = Model::parse(
      std::regex_replace(whole, std::regex("\\[Strong\\]; sr; \\[Strong\\]"), "Strong * Strong"));
  const Contrast found = contrast(Model::builtin("ptx"), unscoped, {.events = 2});
  ASSERT_EQ(found.differences.size(), 1);
  EXPECT_THAT(found.differences[0].test.text(), ContainsRegex("relaxed\\.(cta|gpu)"));
}

TEST(Contrast, ListsEachMinimalTestOnce) {
  // Each pair of accesses to one location in one thread that coherence orders: a read and a later write; a
  // write and a later read; two writes.
  const Contrast pairs = contrast(Model::parse("acyclic po-loc | rf | co | fr"), Model::parse("empty 0"),
                                  {.events = 2, .all = true});
  std::vector<std::string> conditions;
  for (const Contrast::Difference& difference : pairs.differences) {
    const std::string& text = difference.test.text();
    if (text.find("exchange") == std::string::npos) conditions.push_back(text.substr(text.find("exists")));
  }
  EXPECT_THAT(conditions, testing::UnorderedElementsAre("exists (0:r0 == 1)\n", "exists (0:r0 == 0)\n",
                                                        "exists (x == 2)\n"));
}

TEST(Contrast, SolvesRecursiveModels) {
  const Model closed = Model::parse("let rec r = po | rf | co | fr | r; r\nirreflexive r");
  const Contrast found = contrast(closed, Model::parse("acyclic po | rf | co | fr"), {.events = 2});
  EXPECT_TRUE(found.differences.empty());
  EXPECT_EQ(found.proved_events, (std::array{2, 2}));
}

TEST(Contrast, ProvesNothingOnceItIsStopped) {
  const std::stop_source source;
  source.request_stop();
  const Contrast found =
      contrast(Model::builtin("sc"), Model::builtin("tso"), {}, {.cancel = source.get_token()});
  EXPECT_EQ(found.proved_events, (std::array{0, 0}));
  EXPECT_THAT(to_json(found), HasSubstr(R"("differ":"unknown")"));
  EXPECT_THROW(between("sc", "tso", {.events = 9}), Error);
}

TEST(Contrast, KeepsNamesAsText) {
  const Contrast found = between("sc", "tso", {.names = {"<b>", "t\"so"}});
  EXPECT_THAT(to_text(found),
              HasSubstr("t\"so allows the outcome of this test of 4 events, and <b> forbids it"));
  EXPECT_THAT(to_html(found), testing::AllOf(HasSubstr("&lt;b&gt;"), Not(HasSubstr("and <b> forbids"))));
  EXPECT_THAT(to_json(found), HasSubstr(R"("weaker":"t\"so")"));
}

}  // namespace
}  // namespace fenceline
