// A polling loop that counts its rounds must get the same answers as its rounds written out one by one. Only
// the loop has its counter left out of its state.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compile/helpers.hpp"
#include "random/dice.hpp"

namespace fenceline::random {
namespace {

/// It goes on only if it reads the right value for the round.
std::string random_round(Dice& dice) {
  const std::string shape = dice.pick({
      "if ({v} != round / {k}) return 1;",
      "if (round < {k}) {{ if ({v} != {a}) return 1; }} else if ({v} != {b}) return 1;",
      "if ({v} == {a}) {{ if (round >= {k}) return 1; }} else if (round < {k}) return 1;",
      "int wanted = {b}; if (round < {k}) wanted = {a}; if ({v} != wanted) return 1;",
      "if ({v} > round) return 1; if ({v} == {k}) return 2;",
      "if (round == {k} && {v} == {b}) return 2; if ({v} != 0) return 1;",
  });
  const std::string value = dice.pick({"value", "box[0]"});
  const int threshold = 2 + dice.below(3);
  const int early = dice.below(2);
  return "int value = atomic_load(&x), box[2]; box[zero] = value; " +
         fmt::format(fmt::runtime(shape), fmt::arg("v", value), fmt::arg("k", threshold),
                     fmt::arg("a", early), fmt::arg("b", early + 1));
}

std::string random_program(Dice& dice) {
  const std::string round = random_round(dice);
  std::string stores;
  for (int value = 0, left = 1 + dice.below(3); left > 0; --left)
    stores += fmt::format("atomic_store(&x, {}); ", value += 1 + dice.below(2));
  return fmt::format(R"(#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
atomic_int x;
int zero;
#define ROUND {{ {} }} round++;
int poll(void) {{
  int round = 0;
#ifdef UNROLLED
  ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND
#else
  while (round < 8) {{ ROUND }}
#endif
  return 0;
}}
void* store(void* unused) {{ {}return 0; }}
int main() {{
  pthread_t thread;
  pthread_create(&thread, 0, store, 0);
  const int result = poll();
  assert(result != 0);
  if (result == 2) *(volatile int*)0 = 1;
}}
)",
                     round, stores);
}

TEST(Unrolled, ALoopThatCountsAgreesWithItsRounds) {
  const Model model = Model::builtin("cpp20");
  const Options options{.ask = {"assert_fails", "memory_error"}};
  const Seeds seeds(24);
  compile::Project project;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    const std::string text = random_program(dice);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, text));
    const Result loop = check(fenceline::Test::load(project.write("loop.c", text)), model, options);
    const Result rounds =
        check(fenceline::Test::load(project.write("rounds.c", "#define UNROLLED\n" + text)), model, options);
    ASSERT_FALSE(rounds.has_unknown());
    EXPECT_EQ(loop.assert_fails, rounds.assert_fails);
    EXPECT_EQ(loop.memory_error, rounds.memory_error);
  }
}

}  // namespace
}  // namespace fenceline::random
