// Holds the idle-iteration rule, the deepening and the schedulers against a plain search of interleavings.

#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include <algorithm>

#include "random/machine.hpp"

namespace fenceline::random {
namespace {

TEST(Interleavings, GiveTheStatesAndHangsOfSequentialConsistency) {
  const Model sc = Model::builtin("sc");
  Checker checker;
  const Seeds seeds(300);
  std::map<Verdict, unsigned> hangs;
  unsigned complete = 0;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    const Machine machine(dice);
    const auto scheduler = static_cast<Scheduler>(dice.one_in(2) ? 0 : dice.below(scheduler_names.size()));
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", "
                                    << scheduler_names.at(static_cast<int>(scheduler)) << '\n'
                                    << machine.text());
    const Result result = checker.check(fenceline::Test::parse(machine.text()), sc,
                                        {.ask = {"states", "hang"}, .scheduler = scheduler, .bound = 3});
    const std::set<State> states = machine.final_states();
    EXPECT_TRUE(std::ranges::includes(states, result.states));
    EXPECT_TRUE(!result.states_complete || result.states.size() == states.size());
    EXPECT_NE(result.hang, machine.hangs(scheduler) ? Verdict::No : Verdict::Yes);
    ++hangs[result.hang.value()];
    complete += static_cast<unsigned>(result.states_complete);
  }
  RecordProperty("unknown", static_cast<int>(hangs[Verdict::Unknown]));
  EXPECT_GE(complete, seeds.count() * 3 / 4);
  EXPECT_GE(hangs[Verdict::Yes], seeds.count() / 4);
  EXPECT_GE(hangs[Verdict::No], seeds.count() / 4);
  EXPECT_LE(hangs[Verdict::Unknown], seeds.count() / 20);
}

}  // namespace
}  // namespace fenceline::random
