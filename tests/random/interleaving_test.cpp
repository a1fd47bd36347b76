// Holds the rules for loops, the schedulers and `atomic::wait` against a plain search of interleavings.

#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include <algorithm>

#include "random/machine.hpp"

namespace fenceline::random {
namespace {

/// The share of the programs, in per cent, that got each answer.
struct Tally {
  unsigned complete = 0;
  std::map<Verdict, unsigned> hangs;
};

/// Expects every answer that is not "unknown" to be that of the interleavings.
Tally compare(unsigned rounds, MachineCode (*generate)(Dice&), const char* model_name, int bound,
              bool any_scheduler) {
  const Model model = Model::builtin(model_name);
  const Seeds seeds(rounds);
  Tally tally;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    const MachineCode code = generate(dice);
    const Machine machine(code);
    const auto scheduler =
        static_cast<Scheduler>(!any_scheduler || dice.one_in(2) ? 0 : dice.below(scheduler_names.size()));
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", "
                                    << scheduler_names.at(static_cast<int>(scheduler)) << '\n'
                                    << text_of(code));
    const Result result = check(fenceline::Test::parse(text_of(code)), model,
                                {.ask = {"states", "hang"}, .scheduler = scheduler, .bound = bound});
    const std::set<State> states = machine.final_states();
    EXPECT_TRUE(std::ranges::includes(states, result.states));
    EXPECT_TRUE(!result.states_complete || result.states.size() == states.size());
    EXPECT_NE(result.hang, machine.hangs(scheduler) ? Verdict::No : Verdict::Yes);
    ++tally.hangs[result.hang.value()];
    tally.complete += static_cast<unsigned>(result.states_complete);
  }
  tally.complete = tally.complete * 100 / seeds.count();
  for (auto& [verdict, count] : tally.hangs) count = count * 100 / seeds.count();
  testing::Test::RecordProperty("complete", static_cast<int>(tally.complete));
  testing::Test::RecordProperty("unknown", static_cast<int>(tally.hangs[Verdict::Unknown]));
  return tally;
}

TEST(Interleavings, GiveTheStatesAndHangsOfLoops) {
  Tally tally = compare(300, random_jumps, "sc", 3, true);
  EXPECT_GE(tally.complete, 75);
  EXPECT_GE(tally.hangs[Verdict::Yes], 25);
  EXPECT_GE(tally.hangs[Verdict::No], 25);
  EXPECT_LE(tally.hangs[Verdict::Unknown], 5);
}

TEST(Interleavings, GiveThoseOfLoopsThatWriteWhileTheyWait) {
  Tally tally = compare(60, random_retries, "sc", 4, true);
  EXPECT_GE(tally.complete, 60);
  EXPECT_GE(tally.hangs[Verdict::Yes], 15);
  EXPECT_GE(tally.hangs[Verdict::No], 15);
}

TEST(Interleavings, GiveThoseOfSleepers) {
  // Every access is seq_cst, so C++ allows no more than the interleavings.
  for (const char* const model : {"sc", "cpp20"}) {
    Tally tally = compare(60, random_sleepers, model, 1, false);
    EXPECT_EQ(tally.complete, 100);
    EXPECT_GE(tally.hangs[Verdict::Yes], 10);
    EXPECT_GE(tally.hangs[Verdict::No], 10);
    EXPECT_EQ(tally.hangs[Verdict::Unknown], 0);
  }
}

}  // namespace
}  // namespace fenceline::random
