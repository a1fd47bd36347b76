// The limits on the size of a search, from both sides; and the ways to end one early. Nothing here is timed:
// each search that is cut short would otherwise take hours.

#include "limits/inputs.hpp"
#include "solve/goals/goals.hpp"

namespace fenceline {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// One thread with `events` events, counting the initial write.
fenceline::Test with_events(std::size_t events) {
  return fenceline::Test::parse(
      fmt::format("C++ long\n{{ std::atomic<int> x; }}\nP0 {{ x = 1; {} }}\nforall (x == 1)",
                  numbered("std::atomic_thread_fence(std::memory_order_release);\n", events - 2)));
}

TEST(EngineLimits, Events) {
  expect_limit(20000, 20001, "limit of 20000", [](std::size_t events) {
    EXPECT_EQ(check(with_events(events), Model::parse("empty rmw"), {.ask = {"holds"}}).holds, Verdict::Yes);
  });
}

TEST(EngineLimits, MemoryOfRelations) {
  // A relation over 4,096 events takes 2 MiB.
  expect_limit(310, 321, "limit of 640 MiB", [](std::size_t relations) {
    const Model model = Model::parse(fmt::format("let a0 = po\n{}flag empty a{} as nothing",
                                                 numbered("let a{0} = a{1} & po\n", relations), relations));
    EXPECT_EQ(check(with_events(4096), model, {.ask = {"nothing"}}).flags.at("nothing"), Verdict::No);
  });
}

/// Z3 turns this into millions of gates.
fenceline::Test long_arithmetic() {
  return fenceline::Test::parse(R"(C++ long-arithmetic
    { std::atomic<long> x; }
    P0 { unsigned long r = x.load(); for (int i = 0; i < 100; i++) r = r * r + r / 7; }
    P1 { for (int i = 0; i < 3; i++) x.fetch_add(x.load() * 77 + 3); }
    exists (0:r == 12345))");
}

/// It has 32! executions.
fenceline::Test many_executions() {
  return fenceline::Test::parse(
      "C++ many\n{ std::atomic<int> x; }\nthreads(32) { x.fetch_add(1); }\nforall (x == 32)");
}

TEST(Stopping, ATimeoutEndsEitherEngine) {
  Checker checker;
  const Model model = Model::builtin("cpp20");
  const std::chrono::duration<double> timeout(0.25);
  const Result arithmetic =
      checker.check(long_arithmetic(), model, {.timeout = timeout, .engine = Engine::Z3, .optimise = false});
  EXPECT_EQ(arithmetic.holds, Verdict::Unknown);
  EXPECT_THAT(arithmetic.notes, Contains(HasSubstr("timeout of 0.25 s")));
  const Result counted = checker.check(many_executions(), model, {.ask = {"executions"}, .timeout = timeout});
  EXPECT_EQ(counted.executions, std::nullopt);
  EXPECT_THAT(counted.notes, Contains(HasSubstr("timeout of 0.25 s")));
  // The context that was left behind is not used again.
  EXPECT_EQ(checker.check(with_events(3), model, {.engine = Engine::Z3}).holds, Verdict::Yes);
}

TEST(Stopping, ARequestEndsACheck) {
  const std::stop_source source;
  const Options options{.ask = {"executions"},
                        .cancel = source.get_token(),
                        .progress = [&](const Progress&) { source.request_stop(); }};
  EXPECT_THAT(check(many_executions(), Model::builtin("cpp20"), options).notes,
              Contains(HasSubstr("cancelled")));
}

TEST(Stopping, TheLimitOnMemoryGivesUnknown) {
  const Model model = Model::builtin("cpp20");
  const Result result = check(with_events(3), model, {.max_memory = 1 << 20});
  EXPECT_EQ(result.holds, Verdict::Unknown);
  EXPECT_THAT(result.notes, Contains(HasSubstr("out of memory, at its limit of 1 MiB")));
  EXPECT_EQ(check(with_events(3), model, {.max_memory = std::size_t{1} << 40}).holds, Verdict::Yes);
}

TEST(Stopping, AFailedAllocationGivesUnknown) {
  const Options options{.progress = [](const Progress&) { throw std::bad_alloc(); }};
  const Result result = check(with_events(3), Model::builtin("cpp20"), options);
  EXPECT_EQ(result.holds, Verdict::Unknown);
  EXPECT_THAT(result.notes, Contains(HasSubstr("out of memory")));
}

/// What is left of `budget` after a search for a counter that is wrong; nothing if the budget runs out.
std::optional<Work> left_after_search(solve::Workspace& workspace, Engine engine, Work budget) {
  const auto test = fenceline::Test::parse(
      "C++ counter\n{ std::atomic<int> x; }\nthreads(4) { x.fetch_add(tid + 1); }\nexists (x != 10)");
  const Model model = Model::builtin("cpp20");
  const Options options{.subgroup_size = 32, .engine = engine};
  const LoweredProgram lowered(test.program(), model.compiled().vocabulary, 32);
  const Deadline deadline = Deadline().with_budget(budget);
  const auto interrupted = interruption_of([&] {
    solve::Solver solver(lowered, {}, model.compiled(), options, deadline, workspace);
    EXPECT_FALSE(solver.find(solve::goal_of(solver, questions::Ends{.proposition = true})));
    deadline.poll();
  });
  if (!interrupted) return deadline.work_left();
  EXPECT_EQ(interrupted->cause, Interrupted::Cause::Budget);
  return std::nullopt;
}

TEST(Stopping, ABudgetCountsTheSameWorkEachTime) {
  constexpr Work plenty = 1'000'000'000'000;
  for (const Engine engine : {Engine::Direct, Engine::Z3}) {
    solve::Workspace workspace;
    const Work needed = plenty - left_after_search(workspace, engine, plenty).value();
    EXPECT_EQ(left_after_search(workspace, engine, needed / 2), std::nullopt);
    EXPECT_EQ(left_after_search(workspace, engine, needed), std::nullopt);
    EXPECT_EQ(left_after_search(workspace, engine, needed + 1), 1);
  }
}

TEST(Sizes, LongChainsOfGuards) {
  const Model model = Model::builtin("cpp20");
  const auto waits =
      fenceline::Test::parse(fmt::format("C++ waits\n{{ std::atomic<int> x; }}\nP0 {{ {} }}\nP1 {{ x = 1; }}",
                                         numbered("while (!x.load());\n", 400)));
  EXPECT_EQ(check(waits, model).hang, Verdict::No);
  const auto arms =
      fenceline::Test::parse(fmt::format("C++ arms\n{{ std::atomic<int> x, y; }}\nP0 {{ switch (x) {{ {} }} "
                                         "}}\nP1 {{ x = 8; }}\nexists (y == 7)",
                                         numbered("case {0}: y = {1}; break;\n", 1000)));
  EXPECT_THAT(check(arms, model).states, testing::ElementsAre(State{0}, State{7}));
}

}  // namespace
}  // namespace fenceline
