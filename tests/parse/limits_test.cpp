// Each limit of the C-like front end, from both sides.

#include <functional>

#include "parse/helpers.hpp"
#include "support/limits.hpp"

namespace fenceline {
namespace {

using Make = std::function<std::string(std::size_t)>;

std::string times(std::size_t count, const std::string& text) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

/// `format` has the numbers of an item, from 1, and of the one before it.
std::string series(std::size_t count, const std::string& format) {
  std::string all;
  for (std::size_t i = 1; i <= count; ++i) all += fmt::format(fmt::runtime(format), i, i - 1);
  return all;
}

std::string with_body(const std::string& code, const std::string& before = "") {
  return "C++ t\n{ int x; int a[1]; }\n" + before + "\nP0 { " + code + " }\nlocations [x]";
}

void expect_past_the_limit(const std::string& text, std::size_t limit) {
  try {
    fenceline::Test::parse(text);
    ADD_FAILURE() << "accepted: " << text.substr(0, 200);
  } catch (const Error& error) {
    EXPECT_THAT(error.message(), testing::HasSubstr(fmt::format("limit of {}", limit)))
        << text.substr(0, 200);
  }
}

TEST(Limits, NestingWorksUpToTheLimit) {
  for (const Make& make : std::vector<Make>{
           [](std::size_t n) {
             return with_body("int r = " + times(n, "(") + "1" + times(n, ")") + "; x = r;");
           },
           [](std::size_t n) { return with_body("int r = 1" + times(n, " + 0") + "; x = r;"); },
           [](std::size_t n) { return with_body("int r = " + times(n, "!") + "1; x = r;"); },
           [](std::size_t n) { return with_body("int r = " + times(n, "x ? 0 : ") + "1; x = r;"); },
           [](std::size_t n) {
             return with_body("int r = " + times(n, "f(") + "1" + times(n, ")") + "; x = r;",
                              "int f(int n) { return n; }");
           },
           [](std::size_t n) { return with_body(times(n, "{") + "x = 1;" + times(n, "}")); },
           [](std::size_t n) {
             return with_body("int r = 1;" + times(n, "if (r) {") + "x = 1;" + times(n, "}"));
           },
           [](std::size_t n) {
             return with_body(fmt::format("x = f{}(1);", n - 1),
                              "int f0(int n) { return n; }" +
                                  series(n - 1, "int f{}(int n) {{ auto r = f{}(n); return r; }}"));
           },
           [](std::size_t n) { return with_body("x = 1;", times(n, "namespace n {") + times(n, "}")); },
           [](std::size_t n) { return with_body("int " + times(n, "*") + "p; x = 1;"); },
           [](std::size_t n) {
             return with_body(fmt::format("x = M{};", n - 1),
                              "#define M0 1\n" + series(n - 1, "#define M{} M{}\n"));
           },
           [](std::size_t n) {
             return with_body("x = 1;") + "\nexists " + times(n, "(") + "x = 1" + times(n, ")");
           },
       }) {
    EXPECT_EQ(states_of(fenceline::Test::parse(make(limits::nesting))), "x=1");
    expect_past_the_limit(make(limits::nesting + 1), limits::nesting);
    expect_past_the_limit(make(20'000), limits::nesting);
  }
}

TEST(Limits, CallsAndStatementsShareALimitOnDepth) {
  // Each function adds its block, its `return`, the call and the callee's body, besides these blocks.
  const auto nested = [](std::size_t blocks) {
    const std::string function =
        "void f{}() {{" + times(blocks, "{{") + "return f{}();" + times(blocks, "}}") + "}}";
    return with_body("f16();", "void f0() {}" + series(16, function));
  };
  EXPECT_NO_THROW(fenceline::Test::parse(nested(123)));
  expect_past_the_limit(nested(124), 2048);
}

TEST(Limits, ChainsAreNotNesting) {
  constexpr std::size_t arms = 3000;
  for (const std::string& code : {
           "if (k == 0) r = 0;" + series(arms, " else if (k == {}) r = {};"),
           "switch (k) {" + series(arms, " case {}: r = {}; break;") + "}",
           "switch (k) {" + series(arms, " case {}:") + " r = k - 1; }",
       }) {
    EXPECT_EQ(states_of(fenceline::Test::parse(with_body("int k = 2500, r = 0;" + code + " x = r;"))),
              "x=2499");
  }
}

TEST(Limits, SizesWorkUpToTheirLimits) {
  const auto arrays = [](std::size_t cells) {
    return "C++ t\n" + series(cells / limits::array_cells, "int a{}[4096];") +
           series(cells % limits::array_cells, "int x{};") + "P0 {}";
  };
  for (const auto& [limit, make] : std::vector<std::pair<std::size_t, Make>>{
           {limits::threads, [](std::size_t n) { return fmt::format("C++ t\nthreads({}) {{}}", n); }},
           {limits::array_cells, [](std::size_t n) { return fmt::format("C++ t\nint a[{}];\nP0 {{}}", n); }},
           {limits::array_cells,
            [](std::size_t n) {
              return fmt::format("C++ t\nstruct S {{ int a[{}], b; }};\nP0 {{}}", n - 1);
            }},
           {limits::memory_cells, arrays},
           {limits::instructions, [](std::size_t n) { return with_body(times(n, "x=1;")); }},
       }) {
    EXPECT_NO_THROW(fenceline::Test::parse(make(limit))) << limit;
    expect_past_the_limit(make(limit + 1), limit);
  }
}

TEST(Limits, WorkThatDoublesIsCutOff) {
  const auto macros = [](std::size_t n) {
    return with_body(fmt::format("M{}", n), "#define M0 ;\n" + series(n, "#define M{0} M{1} M{1}\n"));
  };
  const auto calls = [](std::size_t n) {
    return with_body(fmt::format("f{}();", n),
                     "void f0() {}" + series(n, "void f{0}() {{ f{1}(); f{1}(); }}"));
  };
  const auto steps = [](std::size_t n) {
    return with_body("", fmt::format("constexpr int f() {{ unsigned i = 0; while (i < {}) ++i; return 1; }}\n"
                                     "constexpr int c = f();",
                                     n));
  };
  EXPECT_NO_THROW(fenceline::Test::parse(macros(18)));
  expect_past_the_limit(macros(19), limits::macro_tokens);
  EXPECT_NO_THROW(fenceline::Test::parse(calls(16)));
  expect_past_the_limit(calls(17), limits::inlined_nodes);
  EXPECT_NO_THROW(fenceline::Test::parse(steps(333'000)));
  expect_past_the_limit(steps(334'000), limits::constant_steps);
}

}  // namespace
}  // namespace fenceline
