// The header and the final condition, which all languages share.

#include "parse/helpers.hpp"
#include "parse/parse.hpp"

namespace fenceline {
namespace {

const std::string two_values = "PTX t\n{ x=3; y=-2; }\nP0 | P1 ;\nld r0, 1 | ld r0, 2 ;\n";
const std::string aggregates =
    "C++ t\n#define N 2\nstruct Pair { int a; int b; };\n"
    "{ int v[3] = {4, 5, 6}; Pair s = {7, 8}; int x = 0; int* p = &x; unsigned u = 0xFFFFFFFF; }\n"
    "P0 { int* q = &v[1]; }\n";

bool holds(const std::string& text) {
  return is_yes(check(Test::parse(text), Model::builtin("sc"), {.ask = {"holds"}}).holds);
}

TEST(Header, NameIsTheRestOfTheLineWithoutComments) {
  for (const auto& [header, name] : Table{{"PTX a+b \"c\" <d>", "a+b \"c\" <d>"},
                                          {"ptx\tlower  // remark\r", "lower"},
                                          {"\xEF\xBB\xBF(* first *)\nPtx /* 1 */ t (* 2\n3 *)", "t"},
                                          {"PTX http://x", "http://x"},
                                          {"PTX t\n\"two\nlines {\"\nCom=Rf \"Fr\nOrig=a", "t"},
                                          {"PTX", "from-file"}}) {
    EXPECT_EQ(fenceline::Test::parse(header + "\n{}\nP0;", {.file = "a/from-file.litmus"}).name(), name);
  }
}

TEST(Header, Refusals) {
  for (const auto& [text, mention] : Table{{"`", "empty"},
                                           {"`// only a comment\n", "empty"},
                                           {"\n`Vulcan t", "did you mean 'Vulkan'"},
                                           {"`{ x=0; }", "no language"},
                                           {"PTX t\n`\"open", "never closed"}}) {
    expect_refusal(text, mention);
  }
}

TEST(Condition, Operators) {
  for (const std::string proposition :
       {"0:r0=1 /\\ P1:r0 == 2", "0:r0=2 \\/ [x]=3", "x=0 && y=0 || x=3", "x=3 \\/ x=0 /\\ y=0", "~x=4",
        "!(x != 3)", "not x=4", "y=-2", "y < x && x > y && x <= 3 && x >= 3", "0:%r0 < 1:r0",
        "x = 1 + 2 * 4 - 6", "(x + 1) / 2 = 2", "x % 2 = 1", "x & 2 = 2", "(x | 4) ^ 1 = 6", "x=0 => y=5",
        "true", "~false", "x = 0x3"}) {
    EXPECT_TRUE(holds(two_values + "forall " + proposition)) << proposition;
    EXPECT_FALSE(holds(two_values + "~exists (" + proposition + ");")) << proposition;
  }
}

TEST(Condition, NamesPartsOfObjectsAndAddresses) {
  for (const std::string proposition :
       {"v[0] = 4", "[v[N]] = 6", "s.b = 8", "p = &x", "p = x", "p != nullptr", "0:q = &v[1]", "0:q != v",
        "u = -1", "u > 0", "u = 4294967295", "x != 4294967296"}) {
    EXPECT_TRUE(holds(aggregates + "forall (" + proposition + ")")) << proposition;
  }
}

TEST(Condition, StatesListRegistersFirstAndLeaveOutTheFilter) {
  const auto states = [](const std::string& text) { return states_of(fenceline::Test::parse(text)); };
  EXPECT_EQ(states(two_values + "locations [x; 1:r0;] filter (y=-2) exists (0:r0=1)"), "0:r0=1 1:r0=2 x=3");
  EXPECT_EQ(states(two_values + "filter (x=3) filter (y=0) exists (x=3)"), "");
  EXPECT_EQ(states(aggregates + "locations [v; s]"), "s.a=7 s.b=8 v[0]=4 v[1]=5 v[2]=6");
}

TEST(Condition, Refusals) {
  for (const auto& [condition, mention] : Table{{"exists (`z=1)", "unknown location 'z'"},
                                                {"exists (`r0=1)", "'0:r0'"},
                                                {"exists (`2:r0=1)", "no thread 2"},
                                                {"exists (0:`r1=1)", "no register or local 'r1'"},
                                                {"exists (x=`)", "expected"},
                                                {"exists (x=`1", "expected ')'"},
                                                {"exists (x=1) `y=1", "the end of the test"},
                                                {"exists (x=1) `forall (y=1)", "only one condition"},
                                                {"exists " + std::string(256, '(') + "`(x=1", "limit"}}) {
    expect_refusal(two_values + condition, mention);
  }
  expect_refusal(aggregates + "exists (`v = 1)", "such as 'v[0]'");
  expect_refusal(aggregates + "exists (`v[3] = 1)", "unknown location 'v[3]'");
}

TEST(Outcome, ReplacesTheConditionAndKeepsTheRest) {
  const auto test = fenceline::Test::parse(two_values + "locations [y] forall (x=3) // no line end");
  for (const char* const outcome : {"0:r0=1 /\\ 1:r0=2", "0:r0=1; 1:r0=2;", "0:r0=1 1:r0=2"}) {
    const fenceline::Test asked(std::make_shared<Program>(parse::with_outcome(test.program(), outcome)));
    EXPECT_EQ(asked.program().condition.quantifier, Quantifier::Exists);
    EXPECT_EQ(states_of(asked), "0:r0=1 1:r0=2 y=-2");
  }
  EXPECT_THAT([&] { parse::with_outcome(test.program(), "z=1"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("in the outcome 'z=1': unknown location")));
}

}  // namespace
}  // namespace fenceline
