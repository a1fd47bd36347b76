// A loop that only counts is left out if it is sure to end. One that may not end must stay.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

/// Whether the loop is proved to end, whatever `n` is, with no more than two iterations unrolled.
bool is_left_out(const std::string& text) {
  const Test test = Test::parse(text);
  return check(test, Model::builtin("sc"), {.ask = {"hang"}, .bound = 2}).hang == Verdict::No;
}

bool is_left_out_of_cpp(const std::string& type, const std::string& limit, const std::string& loop) {
  return is_left_out(fmt::format(
      "C++ delay\n{{ std::atomic<{0}> limit = {1}; }}\nP0 {{ {0} n = limit; {2} }}", type, limit, loop));
}

bool is_left_out_of_glsl(const std::string& limit, const std::string& loop) {
  return is_left_out(
      fmt::format("GLSL delay\n{{ int limit = {}; }}\nmain<<<1, 1>>> {{ int n = limit; {} }}", limit, loop));
}

TEST(DelayLoops, AreLeftOutIfTheCounterMustPassItsLimit) {
  EXPECT_TRUE(is_left_out_of_cpp("int", "9", "for (int i = 0; i < n; i++) {}"));
  EXPECT_TRUE(is_left_out_of_cpp("int", "9", "for (int i = 0; i <= n; i++) {}"));
  EXPECT_TRUE(is_left_out_of_cpp("int", "9", "while (n--) {}"));
  EXPECT_TRUE(is_left_out_of_cpp("unsigned", "9", "for (unsigned i = 0; i != n; i++) {}"));
  EXPECT_TRUE(is_left_out_of_cpp("unsigned", "9", "for (unsigned long i = 0; i < n; i++) {}"));
  EXPECT_TRUE(is_left_out_of_cpp("unsigned", "9", "for (unsigned i = n; i < 100ul; i++) {}"));
  EXPECT_TRUE(is_left_out_of_cpp("unsigned", "9", "for (unsigned i = n; i >= 1; i--) {}"));
  EXPECT_TRUE(is_left_out_of_glsl("9", "for (int i = 0; i < n; i++) {}"));
  EXPECT_TRUE(is_left_out_of_glsl("9", "for (int i = n; i >= 0; i--) {}"));
}

TEST(DelayLoops, StayIfTheCounterCanWrapAroundFirst) {
  EXPECT_FALSE(is_left_out_of_cpp("unsigned long", "1ul << 33", "for (unsigned i = 0; i < n; i++) {}"));
  EXPECT_FALSE(is_left_out_of_cpp("unsigned long", "1ul << 33", "for (unsigned i = 0; i != n; i++) {}"));
  EXPECT_FALSE(is_left_out_of_cpp("long", "1l << 33", "for (long i = 0; (unsigned)i < n; i += 1ul) {}"));
  EXPECT_FALSE(is_left_out_of_cpp("unsigned", "0", "for (unsigned i = n; i < 1ul << 33; i++) {}"));
  EXPECT_FALSE(is_left_out_of_cpp("unsigned", "9", "for (unsigned i = n; i >= 0; i--) {}"));
  EXPECT_FALSE(is_left_out_of_cpp("int", "300", "for (unsigned char i = 0; i < n; i++) {}"));
  EXPECT_FALSE(is_left_out_of_cpp("int", "0", "for (unsigned char i = n; i + 1 != 0; i++) {}"));
  EXPECT_FALSE(is_left_out_of_cpp("int", "9", "for (int i = 0; i < n; i--) {}"));
  EXPECT_FALSE(is_left_out_of_glsl("2147483647", "for (int i = 0; i <= n; i++) {}"));
  EXPECT_FALSE(is_left_out_of_glsl("2147483647", "for (int i = 0; i < n; i += 2) {}"));
}

}  // namespace
}  // namespace fenceline
