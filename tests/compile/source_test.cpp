// The verdict is about the source: what an optimiser would hide is still found, and is told in its words.

#include "compile/helpers.hpp"
#include "ir/demangle.hpp"
#include "machine/image.hpp"
#include "program/program.hpp"

namespace fenceline::compile {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Loaded : public testing::Test, protected Project {
 protected:
  std::string faults_in_c(const std::string& text) { return faults_of(write("test.c", text)); }

  /// The path to some bytes of a global.
  static std::string path_in(const fenceline::Test& test, const std::string& name, std::uint64_t offset,
                             std::uint64_t size) {
    const machine::Image& image = *test.program().image;
    const auto global = std::ranges::find(image.globals, name, &machine::Variable::name);
    return global == image.globals.end() ? "no such global"
                                         : machine::part_of(image, global->type, offset, size).path;
  }
};

TEST_F(Loaded, KeepsTheMemoryErrorsOfLocals) {
  for (const char* const program : {
           "int main(int n, char** w) { int x; if (n > 5) x = 1; if (x) return 1; }",
           "int main() { struct { char a, b; } s; s.a = 1; if (s.b) return 1; }",
           "int main() { for (int i = 0; i < 2; ++i) { int x; if (i == 0) x = 1; if (x == 5) return 1; } }",
           "int main() { int x; if (x) {} }",
           "static void f(int x) {} int main() { int x; f(x); }",
           "int main() { int a[2] = {0}; a[2] = 1; }",
           "int main() { int a[2] = {0}; int* p = a - 1; return *p; }",
           "int main() { int* p; { int x = 1; p = &x; } return *p; }",
           "static int* f(void) { int x = 1; return &x; } int main() { return *f(); }",
           "int main() { int* p = 0; int unused = *p; }",
       })
    EXPECT_THAT(faults_in_c(program), StartsWith("memory_error")) << program;
}

TEST_F(Loaded, CopiesUnsetBytesWithoutUsingThem) {
  EXPECT_EQ(faults_in_c(R"(
    struct S { char set; char unset; int bit : 1, other : 5; };
    static struct S copy(struct S s) { return s; }
    int main() {
      struct S s; s.set = 1; s.bit = 0;
      struct S t = copy(s); if (t.set != 1 || t.bit) __builtin_trap();
    })"),
            "");
}

TEST_F(Loaded, KeepsARacyLoadWhoseValueIsUnused) {
  EXPECT_THAT(faults_in_c(R"(#include <pthread.h>
    struct { int other, slots[3]; } ring;
    static inline void peek(void) { int unused = ring.slots[1]; }
    void* run(void* none) { peek(); return 0; }
    int main() { pthread_t t; pthread_create(&t, 0, run, 0); ring.slots[1] = 1; pthread_join(t, 0); })"),
              AllOf(StartsWith("race"), HasSubstr("ring.slots[1]"), HasSubstr("test.c:3")));
}

TEST_F(Loaded, FailsWhereTheProgramCannotGoOn) {
  EXPECT_THAT(faults_in_c("int main(int n, char** w) { int unused = 1 / (n - 1); }"),
              HasSubstr("divides by zero"));
  EXPECT_THAT(faults_in_c("int main() { __builtin_unreachable(); }"), StartsWith("assert_fails"));
  EXPECT_THAT(faults_in_c("int main() { __builtin_trap(); }"), StartsWith("assert_fails"));
}

TEST_F(Loaded, FailsWithAnExitStatusOtherThanZero) {
  EXPECT_THAT(faults_in_c("int main() { return 12; }"),
              AllOf(StartsWith("assert_fails"), HasSubstr("exit status 12")));
  EXPECT_THAT(faults_in_c("void exit(int); int main() { exit(-1); }"), HasSubstr("exit status -1"));
  EXPECT_EQ(faults_in_c("void exit(int); int main() { exit(0); }"), "");
  EXPECT_EQ(faults_in_c("void other(int*); void main() { int x; if (0) other(&x); }"), "");
}

TEST_F(Loaded, RefusesOnlyWhatIsReached) {
  const auto faults = [&](const std::string& condition, const std::string& statement) {
    return faults_in_c(fmt::format("void unknown(void); int main(int n, char** w) {{ if ({}) {{ {} }} }}",
                                   condition, statement));
  };
  for (const auto& [statement, words] :
       {std::pair{"__asm__ volatile(\"brk\\n\\tagain\");", "inline assembly 'brk again'"},
        {"__float128 x = n; x *= x;", "a float of 128 bits"},
        {"void* p = &&end; goto *p; end:;", "label"},
        {"unknown();", "unknown"}}) {
    EXPECT_EQ(faults("n == 2", statement), "");
    EXPECT_THAT(faults("n == 1", statement), AllOf(HasSubstr("error: "), HasSubstr(words)));
  }
}

TEST_F(Loaded, TheProgramsOwnDefinitionWins) {
  EXPECT_EQ(faults_in_c("int rand(void) { return -7; } int main() { if (rand() != -7) __builtin_trap(); }"),
            "");
}

TEST_F(Loaded, RunsWhatOldClangsGetWrong) {
  EXPECT_EQ(faults_of(write("test.cpp", R"(#include <cassert>
    #include <memory>
    #include <vector>
    struct Point { int x, y; };
    int main() {
      int (*const plain)() = [] { return 2; };
      std::vector<Point> points;
      assert(std::make_shared<Point>(1, plain())->y == points.emplace_back(2).x);
    })")),
            "");
}

TEST_F(Loaded, RunsTheLibrarysLongDoubles) {
  EXPECT_EQ(faults_of(write("test.cpp", R"(#include <cassert>
    #include <random>
    #include <thread>
    using namespace std::chrono_literals;
    int main() {
      std::minstd_rand random;
      const double share = std::uniform_real_distribution<>(1, 2)(random);
      assert(share >= 1 && share < 2);
      std::this_thread::sleep_for(0.5s * share);
    })")),
            "");
}

TEST_F(Loaded, NamesThePartsOfCppObjects) {
  const auto test = fenceline::Test::load(write("test.cpp", R"(#include <array>
    #include <atomic>
    struct Empty {};
    struct Base : Empty { int inherited; };
    struct Padded { Padded() {} long first; int second; };
    struct Filled : Padded { int third; } filled;
    struct Slot { std::atomic<int> turn; short grid[2][3]; };
    struct Ring : Base { static int shared; unsigned a : 1, b : 9; std::array<Slot, 2> slots_; } ring;
    int main() { ring.slots_[1].turn.store(ring.slots_[0].turn.load(std::memory_order_acquire)); })"));
  EXPECT_EQ(path_in(test, "filled", 12, 4), ".third");
  EXPECT_EQ(path_in(test, "ring", 0, 4), ".inherited");
  EXPECT_EQ(path_in(test, "ring", 4, 2), ".{a, b}");
  EXPECT_EQ(path_in(test, "ring", 24, 4), ".slots_[1].turn");
  EXPECT_EQ(path_in(test, "ring", 22, 2), ".slots_[0].grid[1][2]");
  EXPECT_EQ(path_in(test, "ring", 8, 8), ".slots_[0]");

  const machine::Image& image = *test.program().image;
  const machine::Routine& main = *std::ranges::find(image.routines, "main", &machine::Routine::symbol);
  EXPECT_LE(main.end - main.first, 5U) << "the library's layers should cost nothing";
}

TEST_F(Loaded, NamesThePartsOfRustObjects) {
  const auto test = fenceline::Test::load(write("test.rs", R"(use std::sync::atomic::*;
    #[repr(C)] struct Pair(u32, [AtomicU32; 2]);
    #[repr(C)] struct Ring { first: u64, pair: Pair }
    static RING: Ring = Ring { first: 0, pair: Pair(0, [AtomicU32::new(0), AtomicU32::new(0)]) };
    fn main() { #[cfg(all(ON, SIZE = "2"))] RING.pair.1[1].store(1, Ordering::Relaxed); })"),
                                          {.defines = {{"ON", "1"}, {"SIZE", "2"}}});
  EXPECT_EQ(path_in(test, "RING", 16, 4), ".pair.1[1]");
}

TEST_F(Loaded, CanHaveRustBesideC) {
  const fs::path rust =
      write("two.rs", "#[no_mangle] pub extern \"C\" fn two() -> usize { vec![1, 2].len() }");
  EXPECT_EQ(faults_of(write("test.c", "long two(void); int main() { if (two() != 2) __builtin_trap(); }"),
                      {.with = {rust}}),
            "");
}

TEST(Symbols, ReadAsTheirSourceDoes) {
  for (const auto& [symbol, name] : {
           std::pair{"main", "main"},
           {"_ZNK4RingIiE4pushEPFviE", "Ring<int>::push"},
           {"_ZGVZ1fvE1x", "guard variable for f()::x"},
           {"_ZN48_$LT$a..Guard$LT$T$GT$$u20$as$u20$core..Drop$GT$4drop17h0123456789abcdefE",
            "<a::Guard<T> as core::Drop>::drop"},
           {"_RNvNtCsjrHSEGnQ3l9_3std9panicking5COUNT", "std::panicking::COUNT"},
           {"_RNvNtC3std99short", "_RNvNtC3std99short"},
       })
    EXPECT_EQ(ir::demangled(symbol), name);
}

}  // namespace
}  // namespace fenceline::compile
