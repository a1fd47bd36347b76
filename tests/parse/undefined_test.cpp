// What the C-like languages leave undefined, each beside its nearest neighbour that is defined.

#include "parse/helpers.hpp"

namespace fenceline {
namespace {

struct Pair {
  std::string undefined;
  std::string defined;
};

Result checked(const std::string& text, const std::string& question) {
  const auto test = fenceline::Test::parse(text);
  return check(test, Model::builtin(test.default_model()), {.ask = {question}});
}

/// `start` is a test up to its one thread.
void expect_only_the_first_to_fail(const std::string& start, const std::vector<Pair>& pairs) {
  const auto fails = [&](const std::string& code) {
    return checked(start + "\nP0 { " + code + " }", "assert_fails").assert_fails;
  };
  for (const auto& [undefined, defined] : pairs) {
    EXPECT_EQ(fails(undefined), Verdict::Yes) << undefined;
    EXPECT_EQ(fails(defined), Verdict::No) << defined;
  }
}

TEST(Undefined, Arithmetic) {
  expect_only_the_first_to_fail(
      "C++ t\n{ int most = INT_MAX, least = INT_MIN, one = 1, width = 32; long huge = INT64_MAX; "
      "std::atomic<int> top = INT_MAX; }",
      {{"int r = most + 1;", "int r = most + 1u;"},
       {"int r = most + one;", "int r = least + most;"},
       {"int r = least - one;", "int r = -one - most;"},
       {"int r = one - least;", "int r = -one - least;"},
       {"int r = -least;", "int r = -most;"},
       {"most++;", "top++;"},
       {"int r = most * 2;", "int r = least / 2 * 2;"},
       {"int r = least * -one;", "int r = most * -one;"},
       {"long r = huge * (one + 1);", "long r = huge * -one;"},
       {"int r = least / -one;", "int r = least / one;"},
       {"int r = least % -one;", "int r = most % -one;"},
       {"int r = std::abs(least);", "int r = std::abs(least + 1);"},
       {"int r = 1 << width;", "long r = 1L << width;"},
       {"int r = 1 >> -one;", "int r = -one << 31;"},
       {"int r = 1 << (1L << width);", "short r = 1; r <<= 31;"},
       {"int r = __builtin_ctz(one - 1);", "int r = std::countr_zero(one - 1u);"},
       {"for (int i = most - 2; i > 0; i++) one = i;", "for (int i = most - 2; i < most; i++) one = i;"},
       {"__builtin_assume(one == 2);", "__builtin_assume(one == 1);"}});
  expect_only_the_first_to_fail("C t\nint one = 1;", {{"int r = one << 31;", "int r = one << 30;"},
                                                      {"int r = -one << 1;", "int r = -one >> 1;"}});
}

TEST(Undefined, LocalsWithNoValue) {
  expect_only_the_first_to_fail(
      "C++ t\nstruct S { int a, b; };\nstruct Half { int a, b; Half() : a(1) {} };\n{ int one = 1, out; S "
      "whole; int* kept; }\n"
      "void set(int* p, bool really) { if (really) *p = 1; }\nint maybe(int n) { if (n) return n; }",
      {{"int r; out = r;", "int r; (void)r;"},
       {"int r; if (!one) r = 1; out = r;", "int r; if (one) r = 1; out = r;"},
       {"int r = r + 1;", "int r = sizeof r;"},
       {"int r; set(&r, !one); r++;", "int r; set(&r, one); r++;"},
       {"int a[2]; a[one] = 1; out = a[0];", "int a[2]; a[one] = 1; out = a[1];"},
       {"S s; s.a = 1; S t = s; out = t.b;", "S s; s.a = 1; S t = s; whole = t; out = t.a;"},
       {"Half h; out = h.b;", "Half h; S s{}; out = h.a + s.b;"},
       {"int r; kept = &r; out = *kept;", "int r; kept = &r; *kept = 1; out = r;"},
       {"for (int i = 0; i < 2; i++) { int r; if (i) out = r; r = 1; }",
        "int r; for (int i = 0; i < 2; i++) { if (i) out = r; r = 1; }"},
       {"maybe(!one);", "maybe(one);"}});
  expect_only_the_first_to_fail("C t\nint one = 1;\nint maybe(int n) { if (n) return n; }",
                                {{"int r = maybe(!one);", "maybe(!one);"},
                                 {"atomic_int a; one = a;", "atomic_int a; atomic_init(&a, 1); one = a;"}});
}

TEST(Undefined, LocalsThatAreGone) {
  expect_only_the_first_to_fail(
      "C++ t\n{ int out; int* kept; }\nint* own() { int r = 1; return &r; }\nint* of(int r) { return &r; }\n"
      "const int& same(const int& r) { return r; }",
      {{"out = *own();", "own();"},
       {"int* p = of(1); out = *p;", "int* p = of(1);"},
       {"int* p; { int r = 1; p = &r; } out = *p;", "int* p; { int r = 1; p = &r; out = *p; }"},
       {"for (;;) { int r = 1; kept = &r; break; } *kept = 2;",
        "for (int i = 0; i < 2; i++) { int r = 1; kept = &r; *kept = 2; }"},
       {"const int& r = same(5); out = r;", "const int& r = 5; out = r + same(5);"},
       {"const int& r = std::max(out, 1); out = r;", "int r = std::max(out, 1); out = r;"}});
}

TEST(Undefined, PointersThatLeaveTheirArrays) {
  expect_only_the_first_to_fail(
      "C++ t\nstruct Q { int before; int slot[2]; int after; };\n{ Q q; int grid[2][2]; int two = 2; int* "
      "kept = q.slot; }\n"
      "int* plus(int* p, int n) { if (n == 0) return p; return p + n; }",
      {{"int* p = q.slot; p[two] = 1;", "int* p = q.slot; p[two - 1] = 1;"},
       {"int* p = q.slot + two + 1;", "int* p = q.slot + two;"},
       {"int* p = q.slot; p--;", "int* p = q.slot + 2; p--; *p = 1;"},
       {"for (int* p = q.slot, i = 0; i <= two; i++) *p++ = 1;",
        "for (int* p = q.slot, i = 0; i < two; i++) *p++ = 1;"},
       {"*plus(q.slot, two) = 1;", "plus(q.slot, two)[-1] = 1;"},
       {"(&q.before)[1] = 1;", "(&q.before)[0] = 1;"},
       {"int* p = &q.slot[two]; *p = 1;", "int* p = &q.slot[two]; p[-2] = 1;"},
       {"kept[two] = 1;", "kept[two - 1] = 1;"},
       {"int* p = grid[0]; p[two] = 1;", "int* p = grid[1]; p[1] = 1;"},
       {"Q own{}; int* p = own.slot; p[two] = 1;", "Q own{}; int* p = own.slot; p[two - 1] = 1;"},
       {"long d = kept - grid[0];", "long d = kept - q.slot;"}});
}

TEST(Undefined, MisusedMutexes) {
  expect_only_the_first_to_fail(
      "C++ t\n{ std::mutex m, n; pthread_mutex_t p; }",
      {{"m.unlock();", "m.lock(); m.unlock();"},
       {"m.lock(); m.lock();", "m.lock(); n.lock(); m.unlock(); n.unlock();"},
       {"m.lock(); m.try_lock(); m.unlock();", "pthread_mutex_lock(&p); pthread_mutex_trylock(&p);"},
       {"m.lock();", "pthread_mutex_lock(&p);"},
       {"m.try_lock(); m.unlock();", "if (m.try_lock()) m.unlock();"},
       {"std::lock_guard g(m, std::adopt_lock);", "m.lock(); std::lock_guard g(m, std::adopt_lock);"},
       {"std::unique_lock g(m); g.unlock(); g.unlock();", "std::unique_lock g(m); g.unlock(); g.lock();"},
       {"std::scoped_lock g(m, m);", "std::scoped_lock g(n, m);"},
       {"std::mutex own; own.unlock();", "std::mutex own; own.lock(); own.unlock();"},
       {"pthread_mutex_lock(&p); pthread_mutex_destroy(&p);", "pthread_mutex_destroy(&p);"},
       {"pthread_mutex_destroy(&p); pthread_mutex_trylock(&p);",
        "pthread_mutex_destroy(&p); pthread_mutex_init(&p, NULL); pthread_mutex_trylock(&p);"}});
}

TEST(Undefined, WhatMayBeAnyValue) {
  const std::string glsl = "GLSL t\nlayout(binding = 0) buffer B { int r; int one = 1; };\n";
  for (const std::string& text : {
           std::string("C++ t\nP0 { int r; }\nexists (0:r == 77)"),
           std::string("CUDA t\n{ int r; }\nP0 { __shared__ cuda::atomic<int> s; r = s; }\nexists (r == 77)"),
           glsl + "P0 { int own; r = own; }\nexists (r == 77)",
           glsl + "int own;\nP0 { r = own; }\nexists (r == 77)",
           glsl + "shared int s;\nP0 { r = s; }\nexists (r == 77)",
           glsl + "void f(out int n) {}\nP0 { int own = 1; f(own); r = own; }\nexists (r == 77)",
           glsl + "int f() {}\nP0 { r = f(); }\nexists (r == 77)",
           glsl + "P0 { r = 1 << (31 + one); }\nexists (r == 77)",
           glsl + "P0 { r = -one % 2; }\nexists (r == 77)",
           glsl + "layout(binding = 1) uniform U { int n; } u;\nP0 { r = u.n; }\nexists (r == 77)",
           glsl + "layout(constant_id = 0) const int n = 1;\nP0 { r = n; }\nexists (r == 77)",
       }) {
    EXPECT_EQ(checked(text, "holds").holds, Verdict::Yes) << text;
  }
  EXPECT_EQ(checked(glsl + "P0 { int own; r = own - own; }\nforall (r == 0)", "holds").holds, Verdict::Yes);
}

TEST(Undefined, HerdsDialectKeepsItsZeros) {
  EXPECT_EQ(
      states_of(fenceline::Test::parse("C t\n{}\nP0(int* x) { int r; int s; *x = s; }\nlocations [0:r; x]")),
      "0:r=0 x=0");
}

}  // namespace
}  // namespace fenceline
