// The cat parser and the evaluator, through what a model says of one execution.

#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include <set>

namespace fenceline {
namespace {

/// The pairs of `r` after `definitions`, in the one execution of a test whose events are named by their
/// lines.
std::string pairs_of(const std::string& definitions, const ModelOptions& options = {}) {
  const auto test = fenceline::Test::parse(R"(C t
    {} P0(atomic_int* x, atomic_int* y) {
      atomic_store_explicit(x, 1, memory_order_relaxed);
      atomic_thread_fence(memory_order_release);
      atomic_store_explicit(y, 1, memory_order_relaxed);
    } P1(atomic_int* x, atomic_int* y) {
      int r0 = atomic_load_explicit(y, memory_order_acquire);
      int r1 = *x;
    } filter (1:r0=1 /\ 1:r1=0))");
  std::set<std::string> pairs;
  for_each_execution(test, Model::parse(definitions, options), [&](const ExecutionView& view) {
    const auto name = [&](std::size_t id) {
      const Witness::Event& event = view.witness().events[id];
      return event.thread ? std::to_string(event.line) : event.location;
    };
    for (const auto& [from, to] : view.relation("r")) pairs.insert(name(from) + name(to));
    return true;
  });
  std::string text;
  for (const std::string& pair : pairs) text += (text.empty() ? "" : " ") + pair;
  return text;
}

using Table = std::vector<std::pair<std::string, std::string>>;

TEST(Cat, Operators) {
  for (const auto& [expression, pairs] : Table{
           {"po", "34 35 45 78"},
           {"rf", "57 x8"},
           {"co", "x3 y5"},
           {"fr", "83"},
           {"rf^-1", "75 8x"},
           {"po; rf", "37 47"},
           {"po \\ (po; po)", "34 45 78"},
           {"[W]; po & (_ * W) | fr", "35 83"},
           {"fr | po; rf", "37 47 83"},
           {"(fr | rf)+", "57 83 x3 x8"},
           {"[R]; fr?", "77 83 88"},
           {"[IW]; (rf | fr)*", "x3 x8 xx yy"},
           {"(R * R) & ~po", "77 87 88"},
           {"[~(M | IW)]", "44"},
           {"[domain(rf)] | [range(fr)]", "33 55 xx"},
           {"fencerel(REL)", "35"},
           {"[NA & R] | [ACQ]", "77 88"},
           {"[FW]", "33 55"},
           {"po & 0", ""},
       }) {
    EXPECT_EQ(pairs_of("let r = " + expression), pairs) << expression;
  }
}

TEST(Cat, Definitions) {
  for (const auto& [text, pairs] : Table{
           {"let r = let a = rf in let a = a; po in a", "58"},
           {"let a = fr\nlet a = rf and r = a", "83"},
           {"let join(a, b) = a; b\nlet r = join(rf, fr)", "x3"},
           {"let twice f = fun a -> f(f(a))\nlet back(a) = a^-1\nlet r = twice back fr", "83"},
           {"let rec r = fr | rf; r | r; po", "83 84 85 x3 x4 x5"},
           {"let rec r = fr | s; fr and s = rf | r; po", "83 x3"},
           {"let r = try unknown with fr", "83"},
           {"let r = if \"absent\" then rf else fr", "83"},
           {"\"A title\"\n(* a (* nested *) comment *) // another\ninclude \"cos.cat\"\nlet r = fr\nshow r",
            "83"},
       }) {
    EXPECT_EQ(pairs_of(text), pairs) << text;
  }
  EXPECT_EQ(pairs_of("let r = if \"on\" then co else fr", {.variants = {"on"}}), "x3 y5");
}

TEST(Cat, AxiomsKeepOrDropTheExecution) {
  for (const auto& [axiom, holds] : std::vector<std::pair<std::string, bool>>{
           {"acyclic po | rf", true},
           {"acyclic po | rf | fr", false},
           {"~acyclic po | rf | fr", true},
           {"irreflexive po | rf | fr", true},
           {"irreflexive po; rf; po; fr", false},
           {"~irreflexive po", false},
           {"empty rmw as none", true},
           {"empty F", false},
           {"~empty fr", true},
           {"procedure p(a) = empty a end\ncall p(fr)", false},
       }) {
    EXPECT_EQ(pairs_of("let r = fr\n" + axiom), holds ? "83" : "") << axiom;
  }
}

TEST(Cat, FlagsAreQuestions) {
  const auto test = fenceline::Test::parse("C t\n{}\nP0(int* x) { *x = 1; }");
  const Result result = check(
      test, Model::parse("flag ~empty W as writes\nflag ~empty R as reads\nundefined_unless empty co as Dr"));
  EXPECT_THAT(result.flags,
              testing::ElementsAre(testing::Pair("race", Verdict::Yes), testing::Pair("reads", Verdict::No),
                                   testing::Pair("writes", Verdict::Yes)));
}

/// The backquote marks where the error must point.
TEST(Cat, Refusals) {
  for (auto [text, mention] : Table{
           {"acyclic po | `rff", "did you mean 'rf"},
           {"let a = po | `W", "expected a relation"},
           {"let a = [`po]", "expected a set"},
           {"`with order from linearisations(W, po)", "not supported"},
           {"let a = `match W with || {} -> po end", "not supported"},
           {"let rec a = `po \\ a", "not monotone"},
           {"`include \"absent.cat\"", "cannot find"},
           {"empty CTA | `SEMAV", "vocabulary"},
           {"(* fenceline: vocabulary C *) empty `CTA", "which the model declares"},
           {"`(* fenceline: vocabulary ARM *) empty W", "expected 'vocabulary'"},
           {"(* fenceline: coherence total *) `(* fenceline: coherence partial *) empty W", "contradicts"},
           {"`flag ~empty po as hang", "another name"},
           {"acyclic (po | rf `as open", "expected ')'"},
       }) {
    SCOPED_TRACE(text);
    const std::size_t mark = text.find('`');
    try {
      Model::parse(text.erase(mark, 1));
      ADD_FAILURE() << "the model was accepted";
    } catch (const Error& error) {
      EXPECT_THAT(error.message(), testing::HasSubstr(mention));
      EXPECT_EQ(error.position().column, static_cast<int>(mark + 1));
    }
  }
}

}  // namespace
}  // namespace fenceline
