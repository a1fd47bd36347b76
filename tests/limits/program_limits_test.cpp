// The limits on real programs, on GPU code and on tests in columns, from both sides. Those that take seconds
// to reach are left out: the instructions of a program's set-up, and the totals of one execution of GPU code.

#include "compile/helpers.hpp"
#include "limits/inputs.hpp"

namespace fenceline {
namespace {

class ProgramLimits : public testing::Test, protected compile::Project {
 protected:
  /// Expects the program that `make` gives to be correct at the size `inside`. At `outside` it must be
  /// refused or unknown, in words that have `mention`.
  void expect_cut(const std::string& file, std::size_t inside, std::size_t outside,
                  const std::string& mention, const std::function<std::string(std::size_t)>& make) {
    const ParseOptions launch = file.ends_with(".ptx") ? ParseOptions{.threads = {1}} : ParseOptions();
    EXPECT_EQ(compile::faults_of(write(file, make(inside)), launch), "") << mention;
    EXPECT_THAT(compile::faults_of(write(file, make(outside)), launch), testing::HasSubstr(mention));
  }

  /// In `body`, which `threads` threads run, and in `threads`, the size is `N`.
  void expect_cut_in_c(std::size_t inside, std::size_t outside, const std::string& mention,
                       const std::string& body, const std::string& threads = "1") {
    expect_cut("test.c", inside, outside, mention, [&](std::size_t size) {
      return fmt::format(R"(#include <pthread.h>
        #include <stdlib.h>
        enum {{ N = {0}, threads = {1} }};
        _Atomic unsigned cells[threads];
        unsigned descend(unsigned depth) {{ return depth == 0 ? 0 : descend(depth - 1) * 3 + depth; }}
        void* run(void* given) {{ _Atomic unsigned* own = given; {2} return 0; }}
        int main() {{
          pthread_t all[threads];
          for (int i = 0; i < threads; i++) pthread_create(all + i, 0, run, cells + i);
          for (int i = 0; i < threads; i++) pthread_join(all[i], 0);
        }})",
                         size, threads, body);
    });
  }

  static std::string kernel(const std::string& body, const std::string& declarations = "") {
    return fmt::format(
        ".version 8.0\n.target sm_80\n.address_size 64\n.global .u32 x;\n.global .u32 y;\n{}\n"
        ".visible .entry k() {{\n.reg .u32 r, i;\n.reg .pred p;\n{}\nret;\n}}\n",
        declarations, body);
  }
};

TEST_F(ProgramLimits, Threads) { expect_cut_in_c(61, 62, "limit of 61 threads", "", "N"); }

TEST_F(ProgramLimits, NestedCalls) { expect_cut_in_c(9990, 10'010, "10000 calls", "*own = descend(N);"); }

TEST_F(ProgramLimits, Steps) {
  const std::string stores = "for (int i = 0; i < N; i++) *own = i;";
  expect_cut_in_c(2450, 2550, "steps", stores);
  expect_cut_in_c(1200, 1400, "limit of 5000 steps", stores, "4");
}

TEST_F(ProgramLimits, InstructionsBetweenSteps) {
  expect_cut_in_c(2'000'000, 30'000'000, "30000000 instructions",
                  "unsigned sum = 1; for (int i = 0; i < N; i++) sum = sum * 3 + i; *own = sum;");
}

TEST_F(ProgramLimits, BytesOfAnObject) {
  expect_cut_in_c(1 << 28, (1 << 28) + 1, "limit of 268435456", "static char big[N]; *own = big[5]++;");
}

TEST_F(ProgramLimits, SizeOfAPtxFile) {
  expect_cut("test.ptx", 64 << 20, (64 << 20) + 1, "limit of 64 MiB", [](std::size_t bytes) {
    std::string text = kernel("");
    text.resize(bytes, ' ');
    return text;
  });
}

TEST_F(ProgramLimits, SharedVariables) {
  expect_cut("test.ptx", 254, 255, "limit of 254", [](std::size_t count) {
    return kernel(numbered("st.shared.u32 [s{0}], 1;\n", count), numbered(".shared .u32 s{0};\n", count));
  });
}

TEST_F(ProgramLimits, LiveRegisters) {
  expect_cut("test.ptx", 16'300, 16'400, "16384 at once", [](std::size_t count) {
    return kernel(fmt::format(".reg .u32 v<{}>;\nld.global.u32 r, [x];\n{}{}st.global.u32 [x], r;", count + 1,
                              numbered("add.u32 v{0}, r, {0};\n", count),
                              numbered("xor.b32 r, r, v{0};\n", count)));
  });
}

TEST_F(ProgramLimits, InstructionsOfAShader) {
  if (std::system("command -v glslangValidator > /dev/null") != 0) GTEST_SKIP() << "glslang is missing";
  expect_cut("test.comp", 15, 16, "limit of 2000000 instructions", [](std::size_t doublings) {
    return fmt::format(R"(#version 450
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer B {{ uint x; }};
      uint f0(uint a) {{ return a + 1; }}
      {}
      void main() {{ x = f{}(x); }})",
                       numbered("uint f{0}(uint a) {{ return f{1}(f{1}(a)); }}\n", doublings), doublings);
  });
}

TEST_F(ProgramLimits, EventsOfAFinding) {
  // The first block's store races with the second's, which depends on each of its exchanges.
  const auto faults = [&](int exchanges) {
    const std::string body =
        fmt::format(R"(mov.u32 r, %ctaid.x; setp.eq.u32 p, r, 0; @p bra END; mov.u32 i, 0;
      AGAIN: atom.exch.b32 r, [x], i; add.u32 i, i, 1; setp.lt.u32 p, i, {}; @p bra AGAIN;
      END: st.global.u32 [y], r;)",
                    exchanges);
    return compile::faults_of(write("test.ptx", kernel(body)), {.groups = {2}, .threads = {1}});
  };
  EXPECT_THAT(faults(1400), testing::HasSubstr("race: "));
  EXPECT_THAT(faults(3100), testing::HasSubstr("limit of 3000 events"));
}

void expect_to_hold(const std::string& text, const Options& options = {}) {
  const auto test = fenceline::Test::parse(text);
  EXPECT_EQ(check(test, Model::builtin(test.default_model()), options).holds, Verdict::Yes);
}

TEST(LitmusLimits, InstructionsOfAColumn) {
  expect_limit(100'000, 100'001, "limit of 100000", [](std::size_t count) {
    expect_to_hold(
        fmt::format("PTX t\n{{}}\nP0;\n{}forall (0:r0={})", numbered("add r0, r0, 1;\n", count), count));
  });
}

TEST(LitmusLimits, SymbolicRegisters) {
  expect_limit(256, 257, "limit of 256", [](std::size_t count) {
    expect_to_hold(fmt::format("PPC t\n{{ {} }}\nP0;\nli r1,1;\nstw r1,0(%x1);\nforall (x=1)",
                               numbered("%x{0}=x;", count)));
  });
}

TEST(LitmusLimits, BytesAndAlignment) {
  expect_limit(128, 129, "limit of 1073741824 bytes", [](std::size_t count) {
    expect_to_hold(fmt::format(R"(C++ t
      struct alignas(65536) Page {{}};
      struct Row {{ Page pages[{}]; }};
      struct Table {{ Row rows[128]; }};
      int x;
      P0 {{ x = sizeof(Table) > 0; }}
      forall (x=1))",
                               count));
  });
  expect_limit(65'536, 131'072, "at most 65536", [](std::size_t bytes) {
    expect_to_hold(fmt::format("C++ t\nalignas({}) int x;\nP0 {{ x = 1; }}\nforall (x=1)", bytes));
  });
}

TEST(LitmusLimits, InstructionsAfterUnrolling) {
  expect_limit(32, 70, "limit of 2000000 instructions", [](std::size_t threads) {
    expect_to_hold(
        fmt::format("C++ t\nint x[70];\nthreads({}) {{ unsigned r = 0; {} x[tid] = r; }}\nforall (x[0]=0)",
                    threads, numbered("r ^= 1;", 30'000)),
        {.engine = Engine::Direct});
  });
}

}  // namespace
}  // namespace fenceline
