// C, C++, CUDA and GLSL tests.

#include <filesystem>

#include "parse/helpers.hpp"

namespace fenceline {
namespace {

// Each program states what its language computes, in assertions and in its condition.
TEST(CLike, ProgramsComputeWhatTheirLanguageSays) {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(FENCELINE_ROOT "/tests/parse/programs")) {
    SCOPED_TRACE(entry.path());
    const auto test = fenceline::Test::load(entry.path());
    const Result result = check(test, Model::builtin(test.default_model()), {.survey_progress = false});
    EXPECT_FALSE(result.has_violation());
    EXPECT_FALSE(result.has_unknown());
    EXPECT_NE(result.deadlock_prone, Verdict::Yes);
    EXPECT_THAT(result.notes, testing::IsEmpty());
    ++count;
  }
  EXPECT_GT(count, 0U);
}

TEST(CLike, UndefinedBehaviourFailsAsAnAssertionDoes) {
  for (const std::string code :
       {"assert(a[0] == 1);", "a[2 + a[0]] = 1;", "*p = 1;", "a[(a[0] - 1) & 2] = 1;",
        "a[(a[0] - 1) % 2] = 1;", "a[(a[0] + 2u) % 3] = 1;", "a[0] = 1 / a[1];"}) {
    const auto test = fenceline::Test::parse("C++ t\n{ int a[2]; int* p; }\nP0 { " + code + " }");
    EXPECT_EQ(check(test, Model::builtin("cpp20")).assert_fails, Verdict::Yes) << code;
  }
}

TEST(CLike, OperandsAreUnsequencedUnlessTheOperatorOrdersThem) {
  const auto reads_y_alone = [](const std::string& expression) {
    const auto test = fenceline::Test::parse(
        "C++ t\n{ int x, y; }\nP0 { x = 1; y = 1; }\nP1 { int r = " + expression + "; }\nexists (1:r=1)");
    return check(test, Model::builtin("sc")).holds == Verdict::Yes;
  };
  EXPECT_TRUE(reads_y_alone("y & !x"));
  EXPECT_FALSE(reads_y_alone("y && !x"));
}

TEST(CLike, ADefineCanBeOverridden) {
  const std::string text =
      "C++ t\n#define N 2\n{ std::atomic<int> x; }\nthreads(N) { x++; }\nforall (x == N)";
  EXPECT_EQ(states_of(fenceline::Test::parse(text)), "x=2");
  EXPECT_EQ(states_of(fenceline::Test::parse(text, {.defines = {{"N", "3"}}})), "x=3");
}

TEST(CLike, RefusalsInAThread) {
  for (const auto& [code, mention] : Table{
           {"x.load(`std::memory_order_release);", "a load cannot be"},
           {"x.store(1, `std::memory_order_acquire);", "a store cannot be"},
           {"int e = 0; x.compare_exchange_weak(e, 1, std::memory_order_seq_cst, "
            "`std::memory_order_release);",
            "failed"},
           {"x.fetch_add(`std::memory_order_relaxed);", "expected a value"},
           {"x.`fetch_ad(1);", "fetch_add"},
           {"`atomic_thread_fense(memory_order_acquire);", "atomic_thread_fence"},
           {"int r = `nowhere;", "unknown"},
           {"int* p = `new int;", "heap"},
           {"auto f = `[] {};", "lambdas"},
           {"`float f;", "floating point"},
           {"`goto nowhere;", "no label"},
           {"`__syncthreads();", "CUDA"},
           {"if (struct S { int a; }`) {}", "variable's name"},
           {"while (enum E { A }`) {}", "variable's name"},
           {"switch (struct S`) {}", "variable's name"},
           {"int a[2]; for (struct S { int a; } `: a) {}", "variable's name"},
           {"int a[2]; for (int i, `j : a) {}", "one variable"},
           {"int a[2]; for (int `i = 1 : a) {}", "one variable"},
           {"const int c = 1; `c = 2;", "const"},
       }) {
    expect_refusal("C++ t\n{ std::atomic<int> x; }\nP0 { " + code + " }", mention);
  }
}

TEST(CLike, RefusalsAtTheTopLevel) {
  for (const auto& [text, mention] : Table{
           {"C++ t\nint f(int n) { return `f(n); }\nP0 { f(1); }", "recursion"},
           {"C++ t\nstruct A {};\nstruct B `: A {};\nP0 {}", "inheritance"},
           {"C++ t\nstruct A { A() {} A(const A&) {} };\nstruct B { A a; };\nP0 { B b; B c = `b; }",
            "in its own way"},
           {"C++ t\n`template <class T> void f() {}\nP0 {}", "template"},
           {"C++ t\n`#if 1\n#endif\nP0 {}", "#if"},
           {"C++ t\n#define `F(a) a\nP0 {}", "parameters"},
           {"C++ t\n{ int a[`100000]; }\nP0 {}", "limit"},
           {"CUDA t\nkernel<<<1, 1>>> {}\n`kernel<<<1, 1>>> {}", "second launch"},
           {"CUDA t\n`kernel<<<1024, 1024>>> {}", "shrink"},
       }) {
    expect_refusal(text, mention);
  }
}

}  // namespace
}  // namespace fenceline
