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
    // An `exists` that is false is no violation, and a program that never ends breaks no claim.
    EXPECT_EQ(result.holds, Verdict::Yes);
    EXPECT_FALSE(result.states.empty());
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
    return is_yes(check(test, Model::builtin("sc")).holds);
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

TEST(CLike, ArgumentsRunInEitherOrder) {
  const std::string start =
      "C++ t\nint next(int& i) { return i++; }\nint sub(int a, int b) { return a - b; }\n";
  for (const auto& [expression, states] :
       Table{{"sub(next(i), next(i))", "0:r=-1; 0:r=1"},
             {"sub(i++, i)", "0:r=-1; 0:r=0"},
             {"next(i) + 10 * i", "0:r=0; 0:r=10"},
             {"next(i) + 0 * next(i) + 10 * (next(i) == 1)", "0:r=0; 0:r=1; 0:r=2; 0:r=10; 0:r=12"},
             {"next(i) << i", "0:r=0"}}) {
    const std::string text = start + "P0 { int i = 0; int r = " + expression + "; }\nlocations [0:r]";
    EXPECT_EQ(states_of(fenceline::Test::parse(text)), states) << expression;
  }
}

TEST(CLike, CAndTheGpuLanguagesHaveValuesOfTheirOwn) {
  const std::string glsl = "GLSL t\nlayout(binding = 0) buffer B { int r; };\n";
  for (const auto& [text, value] : Table{
           {"C t\nint r; enum E { A };\nP0 { enum E e = A; r = (e - 1 > 0) * 10 + (A - 1 > 0); }", "10"},
           {"C t\nint r;\nP0 { r = sizeof(r < 1) + sizeof 'a'; }", "8"},
           {"C t\nint r; struct S { int a; };\nP0 { struct S* p = &(struct S){3}; r = p->a; }", "3"},
           {"CUDA t\nint r; struct S { char c; int4 v; };\nP0 { dim3 d(2); r = d.x * d.y * d.z + sizeof(S); "
            "}",
            "34"},
           {glsl + "P0 { uvec3 v = uvec3(2); r = int(v.z + uvec3(uvec2(1, 5), 0).y); }", "7"},
           {glsl + "P0 { uvec2 v = uvec2(6, 3) & ~uvec2(2); r = int(v == uvec2(4, 1)); }", "1"},
           {glsl + "P0 { int a[2] = {1, 2}; int b[2]; b = a; r = int(a == b); }", "1"},
           {glsl + "P0 { int most = 0x7fffffff; r = (most + 1) / 0x40000000 + 0xffffffff / 2; }", "-2"},
           {glsl + "P0 { uint8_t a = uint8_t(200); r = int(a + a) + findMSB(-2); }", "144"},
           {glsl + "P0 { int a[2] = {0, 0}; int i = 0; a[i] = ++i; r = a[0]; }", "1"},
           {glsl + "layout(local_size_x = 1, local_size_y = 2) in;\n"
                   "dispatch(1, 2) { if (gl_LocalInvocationID.y == 1u) r = int(gl_WorkGroupSize.y); }",
            "2"},
       }) {
    EXPECT_EQ(states_of(fenceline::Test::parse(text + "\nlocations [r]")), "r=" + value) << text;
  }
}

TEST(CLike, WhatHasAMeaningIsNeverSkipped) {
  for (const auto& [text, mention] : Table{
           {"C++ t\nP0 {\n`#pragma omp atomic\n}", "pragma"},
           {"C++ t\n`#pragma pack(1)\nP0 {}", "pragma"},
           {"C++ t\n`#error no\nP0 {}", "directive"},
           {"C++ t\n#define `NDEBUG\nP0 {}", "NDEBUG"},
           {"C++ t\nstruct __attribute__((unused, `packed)) S {};\nP0 {}", "packed"},
           {"C t\nP0 { int a __attribute__((`cleanup(f))); }", "cleanup"},
           {"C++ t\nstruct S { [[`no_unique_address]] int a; };\nP0 {}", "no_unique_address"},
           {"GLSL t\nP0 { `mediump int a; }", "narrower"},
           {"GLSL t\nlayout(`buffer_reference) buffer B { int a; };\nP0 {}", "buffer_reference"},
           {"GLSL t\nlayout(local_size_x = 4) in;\ndispatch(1, `2) {}", "local size"},
           {"GLSL t\nlayout(constant_id = 0) const int n = 1;\nshared int a[`n];\nP0 {}", "any value"},
           {"GLSL t\nlayout(binding = 0) buffer A { int a; };\nlayout(binding = 0, `std140) buffer B { int "
            "b[2]; };\nP0 {}",
            "std140"},
           {"GLSL t\nlayout(binding = 0) buffer A { int a; };\nlayout(binding = 0) buffer B { int64_t `b; "
            "};\nP0 {}",
            "overlaps"},
           {"C++ t\n#include \"lock.h\"\n`Lock lock;\nP0 {}", "headers are not read"},
       }) {
    expect_refusal(text, mention);
  }
}

TEST(CLike, WhatIsConstCannotBeWritten) {
  for (const std::string text : {
           "C++ t\nstruct S { int a; };\nconst S s{1};\nP0 { `s.a = 2; }",
           "C++ t\nstruct S { int a; void set() const { `a = 1; } };\nP0 { S s; s.set(); }",
           "C++ t\nconst std::atomic<int> a{1};\nP0 { `a.store(2); }",
           "C++ t\nconst int a[1] = {1};\nP0 { *(int*)`a = 2; }",
           "C t\nconst int a[1] = {1};\nP0 { `a[0] = 2; }",
           "CUDA t\n__constant__ int a;\nP0 { atomicAdd(`&a, 1); }",
           "GLSL t\nlayout(binding = 0) readonly buffer B { int a; } b;\nP0 { `b.a = 1; }",
           "GLSL t\nlayout(push_constant) uniform P { int a; };\nP0 { `a++; }",
       }) {
    expect_refusal(text, "const");
  }
}

TEST(CLike, RareCornersAreRefused) {
  for (const auto& [text, mention] : Table{
           {"C++ t\nP0 { int i = 0; int r = `i++ + i; }", "no set order"},
           {"C t\nP0 { int i = 0, a[2]; `a[i] = i++; }", "no set order"},
           {"C++ t\nvoid f(long) {}\nvoid f(long long) {}\nP0 { `f(1L); }", "could mean"},
           {"C++ t\nvoid f(int);\nvoid f(long) {}\nP0 { `f(1); }", "no body"},
           {"C++ t\nstruct S { S() {} S(const S&) {} };\nS f() { S s; return `s; }\nP0 { f(); }",
            "may or may not"},
           {"C++ t\nstruct S { bool operator`&&(int); };\nP0 {}", "overloaded"},
           {"C++ t\nstruct S { ~S() {} };\nthread_local S `s;\nP0 {}", "destructor"},
           {"C++ t\nint g;\nthread_local int `own = g++;\nP0 {}", "constant"},
           {"C++ t\nthread_local int own;\nthread_local int* p = &`own;\nP0 {}", "between threads"},
           {"C++ t\nstruct S { S() {} S(int) {} };\nP0 { int v = 0; { `S(v); } }", "declares"},
           {"C++ t\nstruct S { void f() `& {} };\nP0 {}", "only variables"},
           {"C++ t\ntypedef int T;\nP0 { long T = 1; long r = (`T) - 1; }", "both a type"},
           {"C++ t\nint f(auto) { static int `n; return n; }\nP0 { f(1); }", "static"},
           {"C++ t\nstruct S { operator int() const { return 1; } };\nP0 { S s; std::min(`s, s); }",
            "integers"},
           {"C++ t\nstruct S { S() {} };\nP0 { S s`(); }", "function"},
           {"C t\nP0 { goto out; int a = 1; out: `a++; }", "past the declaration"},
           {"C++ t\nP0 { auto `a = {1}; }", "initializer_list"},
           {"C++ t\nP0 { int n = sizeof(long `double); }", "floating point"},
           {"C++ t\nP0 { int a[][2] = `{1, 2, 3}; }", "braces"},
           {"C++ t\nP0 { int n = `sizeof(\"text\"); }", "size"},
           {"C++ t\nP0 { int n = `printf(\"text\"); }", "no value"},
       }) {
    expect_refusal(text, mention);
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
