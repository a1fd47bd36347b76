// What the explorer promises beyond its verdicts: each execution once, few of them, and the same result
// however the search is spread.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

namespace fenceline {
namespace {

using testing::Contains;
using testing::HasSubstr;

Test parse(const std::string& body) {
  return Test::parse("C++ test\n#define RLX std::memory_order_relaxed\n" + body);
}

Result explore(const Test& test, Options options, const std::string& model = "rc11") {
  options.engine = Engine::Explore;
  return check(test, Model::builtin(model), options);
}

/// Each thread adds one by a compare-exchange, and then reads a cell that the last thread sets.
Test retrying(int threads, std::string_view ending = "") {
  return parse(fmt::format(R"({{ std::atomic<int> x, y; }}
    threads({}) {{
      for (int v = x.load(RLX); !x.compare_exchange_strong(v, v + 1, RLX););
      y.store(tid, RLX);
      int r = y.load(RLX);
      {}
    }})",
                           threads, ending));
}

TEST(Search, VisitsEachOrderOfWritesAndEachSourceOnce) {
  const auto test = parse(R"({ std::atomic<int> x; }
    threads(5) { x.store(tid + 1, RLX); }
    P5 { int r = x.load(RLX); })");
  EXPECT_EQ(explore(test, {.ask = {"executions"}}).executions, 120 * 6);
}

TEST(Search, VisitsEachExecutionWithLoadBufferingOnce) {
  const auto test = parse(R"({ std::atomic<int> x[3]; }
    threads(3) { int r = x[tid].load(RLX); x[(tid + 1) % 3].store(1, RLX); })");
  EXPECT_EQ(explore(test, {.ask = {"executions"}}, "rc11").executions, 7);
  EXPECT_EQ(explore(test, {.ask = {"executions"}}, "cpp20").executions, 8);
}

TEST(Search, GrowsItsGraphWithoutLosingOrRepeatingAnExecution) {
  const auto test = parse(R"({ std::atomic<int> x; int own[150]; }
    P0 { x.store(1, RLX); }
    P1 { x.store(2, RLX); }
    P2 { if (x.load(RLX) == 1) for (int i = 0; i < 150; i++) own[i] = own[i] + 1; })");
  EXPECT_EQ(explore(test, {.ask = {"executions"}}).executions, 6);
}

TEST(Search, RefusesWhatItCannotBeShownCompleteFor) {
  const auto test = parse("{ int x; } P0 { x = 1; }");
  const auto refusal = [&](const Model& model) {
    try {
      check(test, model, {.engine = Engine::Explore});
    } catch (const Error& error) {
      return error.message();
    }
    return std::string();
  };
  EXPECT_THAT(refusal(Model::parse("(* fenceline: vocabulary PTX *)\nacyclic addr | rf")), HasSubstr("addr"));
  EXPECT_THAT(refusal(Model::parse("acyclic po-loc | rf | co | fr")), HasSubstr("thin air"));
  EXPECT_THAT(refusal(Model::parse("acyclic po | rf\nirreflexive sdep; co")), HasSubstr("sdep"));
}

// Each of these has far too many executions to visit without its reduction. A search that has gone on for
// long enough to report a million of them is stopped.
class Reduction : public testing::Test {
 protected:
  static bool is_quick(const fenceline::Test& test, Reductions reductions) {
    std::stop_source stop;
    Options options{
        .ask = {"race", "assert_fails", "hang"}, .cancel = stop.get_token(), .reductions = reductions};
    options.progress = [&](const Progress& progress) {
      if (progress.executions > 50'000) stop.request_stop();
    };
    return !explore(test, options).has_unknown();
  }
};

TEST_F(Reduction, SymmetryTriesThreadsThatAreAlikeInOneOrder) {
  const auto test = parse("{ std::atomic<int> x; } threads(12) { assert(x.fetch_add(1, RLX) < 12); }");
  EXPECT_TRUE(is_quick(test, {}));
  EXPECT_FALSE(is_quick(test, {.symmetry = false}));
}

TEST_F(Reduction, UpdatesThatCommuteAreTriedInOneOrder) {
  const auto test = parse("{ std::atomic<int> x[2]; } threads(24) { x[tid % 2].fetch_add(tid, RLX); }");
  EXPECT_TRUE(is_quick(test, {}));
  EXPECT_FALSE(is_quick(test, {.commuting = false}));
}

TEST_F(Reduction, NoThreadWaitsOnAValueThatIsGone) {
  const auto test = parse(R"({ std::atomic<int> x; }
    P0 { x.store(1, RLX); x.store(2, RLX); }
    threads(16) { while (x.load(RLX) != 2); })");
  EXPECT_TRUE(is_quick(test, {}));
  EXPECT_FALSE(is_quick(test, {.waiting = false}));
}

TEST(Search, LeavesToZ3WhatOnlyAMergedReadAllows) {
  const auto test = parse("{ std::atomic<int> x; } P0 { x.store(1, RLX); int r = x.fetch_add(0, RLX); }");
  const Model model = Model::parse("acyclic sdep | rf");
  EXPECT_EQ(check(test, model, {.ask = {"executions"}, .engine = Engine::Explore}).executions, std::nullopt);
  EXPECT_EQ(check(test, model, {.ask = {"executions"}}).executions, 6);
}

TEST(Search, ProvesNothingWhereABarrierWaitsForALoop) {
  const auto test = fenceline::Test::parse(R"(CUDA test
    { int x; }
    P0@cta 0,gpu 0 { __syncthreads(); atomicExch(&x, 1); }
    P1@cta 0,gpu 0 { while (atomicAdd(&x, 0) == 0); }
    exists (x == 1))");
  const Result result = explore(test, {.ask = {"holds", "hang"}});
  EXPECT_EQ(result.hang, Verdict::Yes);
  EXPECT_EQ(result.holds, Verdict::Unknown);
}

TEST(Search, OrdersUpdatesThatAModelCanTellApart) {
  const std::string rc11 = "include \"rc11.cat\"\n";
  const auto handing = parse("{ int d; std::atomic<int> c; } P0 { d = 1; c++; } P1 { c++; int r = d; }");
  const Model by_order = Model::parse(rc11 + "undefined_unless empty hb & loc & ext & (NA * NA) as handed");
  EXPECT_TRUE(check(handing, by_order, {.ask = {"handed"}, .engine = Engine::Explore}).has_violation());

  const auto buffering = parse(R"({ std::atomic<int> x[2], c; }
    threads(2) { x[tid].store(1, RLX); c.fetch_add(1, RLX); int r = x[1 - tid].load(RLX); }
    exists (0:r == 0 /\ 1:r == 0))");
  const Model by_distance =
      Model::parse(rc11 + "acyclic ([M \\ RMW]; (po \\ (po; po)); [M \\ RMW]) | rf | co | fr");
  EXPECT_EQ(check(buffering, by_distance, {.ask = {"holds"}, .engine = Engine::Explore}).holds, Verdict::Yes);
}

TEST(LongSearches, GiveTheSameReportOnAnyNumberOfThreads) {
  // Only late executions fail, and many do.
  const auto test = retrying(4, "assert(tid != 0 || r != 3 || x.load(RLX) != 4);");
  const Options options{.ask = {"assert_fails", "executions"}};
  const Result alone = explore(test, options);
  ASSERT_EQ(alone.assert_fails, Verdict::Yes);
  ASSERT_GT(alone.executions, 100'000);
  for (const unsigned threads : {2, 5}) {
    Options shared = options;
    shared.threads = threads;
    EXPECT_EQ(to_json(explore(test, shared)), to_json(alone));
  }
}

TEST(LongSearches, PartsShareOutTheExecutionsAndProveNothing) {
  constexpr std::size_t parts = 3;
  const auto test = retrying(3);
  const std::uint64_t all = explore(test, {.ask = {"executions"}}).executions.value();
  std::uint64_t visited = 0;
  for (std::size_t index = 1; index <= parts; ++index) {
    const Options options{.ask = {"hang"}, .part = Part{index, parts}};
    const std::uint64_t before = visited;
    EXPECT_FALSE(for_each_execution(
        test, Model::builtin("rc11"), [&](const ExecutionView&) { return ++visited > 0; }, options));
    EXPECT_GT(visited - before, all / parts / 2);
    const Result result = explore(test, options);
    EXPECT_EQ(result.hang, Verdict::Unknown);
    EXPECT_THAT(result.notes, Contains(HasSubstr("if every part says so")));
  }
  EXPECT_EQ(visited, all);
}

TEST(LongSearches, APartSaysIfItMayHaveMissedSomething) {
  const auto test = parse(
      "{ std::atomic<int> x; } P0 { int n = 0; while (x.load(RLX) == 0) n++; } P1 { x = 1; } locations "
      "[0:n]");
  EXPECT_THAT(explore(test, {.ask = {"hang"}, .bound = 3, .part = Part{1, 2}}).notes,
              Contains(HasSubstr("may have missed")));
}

TEST(LongSearches, ASampleFindsAFaultOrSaysUnknown) {
  const auto test = retrying(12, "assert(r == tid);");
  const Options options{.ask = {"assert_fails", "hang"}, .sample = 200, .seed = 1};
  const Result result = explore(test, options);
  EXPECT_EQ(result.assert_fails, Verdict::Yes);
  EXPECT_EQ(result.hang, Verdict::Unknown);
  EXPECT_EQ(to_json(explore(test, options)), to_json(result));
  Options other = options;
  other.seed = 2;
  EXPECT_NE(to_json(explore(test, other)), to_json(result));
}

TEST(LongSearches, ReportTheirProgress) {
  Progress last;
  const Options options{.ask = {"executions"},
                        .progress = [&](const Progress& now) { last = now.executions > 0 ? now : last; }};
  const std::uint64_t all = explore(retrying(4), options).executions.value();
  EXPECT_GT(last.executions, 0);
  EXPECT_GT(last.estimated_executions, static_cast<double>(all) / 30);
  EXPECT_LT(last.estimated_executions, static_cast<double>(all) * 30);
}

}  // namespace
}  // namespace fenceline
