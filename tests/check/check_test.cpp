// What cuts a search short must never give a "no", and nothing may pass for want of executions.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include <future>

namespace fenceline {
namespace {

using testing::Contains;
using testing::HasSubstr;

Result check_cpp(const std::string& body, const Options& options = {}) {
  return check(Test::parse("C++ t\n{ std::atomic<int> x, y; }\n" + body), Model::builtin("cpp20"), options);
}

const char* const counts_to_nine = "P0 { while (x.fetch_add(1) < 9); assert(y == 1); }\nexists (x == 10)";

TEST(Check, DeepensUntilALoopIsCovered) {
  const Result result = check_cpp(counts_to_nine);
  EXPECT_EQ(result.holds, Verdict::Yes);
  EXPECT_EQ(result.assert_fails, Verdict::Yes);
  EXPECT_EQ(result.hang, Verdict::No);
}

TEST(Check, ABoundThatIsReachedGivesUnknownAndNamesTheLoop) {
  const Result result = check_cpp(counts_to_nine, {.bound = 3});
  EXPECT_EQ(result.holds, Verdict::Unknown);
  EXPECT_EQ(result.assert_fails, Verdict::Unknown);
  EXPECT_EQ(result.hang, Verdict::Unknown);
  EXPECT_FALSE(result.states_complete);
  EXPECT_THAT(result.notes, Contains(HasSubstr("the loop on line 3")));
}

TEST(Check, ALoopThatOnlyLoadBufferingMakesLongIsNotTakenAsCovered) {
  const std::string threads =
      "constexpr auto any = std::memory_order_relaxed;\nint z;\n"
      "P0 { int r = x.load(any); for (int i = 0; i < r; i++) z = i; y.store(40, any); }\n"
      "P1 { x.store(y.load(any), any); }\nexists (0:r == 40)";
  EXPECT_EQ(check_cpp(threads).holds, Verdict::Unknown);
  EXPECT_EQ(check_cpp(threads, {.ask = {"holds"}, .bound = 50}).holds, Verdict::Yes);
}

TEST(Check, WithThinAirALoopCanBeLongBecauseOfItsOwnLateWrites) {
  for (const std::string loop : {
           "for (int i = 0; i < r; i++) z[0].store(i, any);",
           "for (int i = 0; i < r; i++) z[0].fetch_add(1, any);",
           "for (int i = 0; i < r; i++) z[r & 1].store(i, any);",
           "while (z[0].load(any) < r) z[0].fetch_add(1, any);",
           "while (z[0].fetch_add(1, any) < r) {}",
           "for (int v; (v = z[0].load(any)) < r;) z[0].compare_exchange_strong(v, v + 1, any);",
       }) {
    SCOPED_TRACE(loop);
    const auto test = fenceline::Test::parse(
        "C++ t\nconstexpr auto any = std::memory_order_relaxed;\n{ std::atomic<int> x, y, z[2]; }\n"
        "P0 { int r = x.load(any); " +
        loop +
        " y.store(1, any); }\n"
        "P1 { if (y.load(any) == 1 && z[0].load(any) == 7) x.store(8, any); }\nexists (0:r == 8)");
    const Model vulkan = Model::builtin("vulkan");
    EXPECT_EQ(check(test, vulkan, {.ask = {"holds"}}).holds, Verdict::Unknown);
    EXPECT_EQ(check(test, vulkan, {.ask = {"holds"}, .bound = 10}).holds, Verdict::Yes);
    EXPECT_EQ(check(test, Model::builtin("cpp20"), {.ask = {"holds"}}).holds, Verdict::No);
  }
}

TEST(Check, WithThinAirALoopThatOnlyRetriesIsStillCovered) {
  const auto test = fenceline::Test::parse(R"(C++ t
    constexpr auto any = std::memory_order_relaxed;
    { std::atomic<int> count[2]; }
    threads(2) {
      for (int i = 0; i < 2; i++) {
        std::atomic<int>& mine = count[i ^ tid];
        int seen = mine.load(any);
        while (!mine.compare_exchange_strong(seen, seen + 1, any)) {}
      }
    }
    forall (count[0] == 2 /\ count[1] == 2))");
  EXPECT_EQ(check(test, Model::builtin("vulkan"), {.ask = {"holds"}}).holds, Verdict::Yes);
}

TEST(Check, AHangThatNeedsALongLoopAndLoadBufferingIsNotDenied) {
  for (const std::string body : {"++i;", "z.store(++i, any);"}) {
    const std::string threads =
        "constexpr auto any = std::memory_order_relaxed;\nstd::atomic<int> z, never;\n"
        "P0 { int i = 0; while (x.load(any) > i) " +
        body +
        " y.store(1, any); if (i == 7) while (!never.load(any)); }\n"
        "P1 { if (y.load(any)) x.store(7, any); }";
    const Result result = check_cpp(threads, {.ask = {"hang"}});
    EXPECT_EQ(result.hang, Verdict::Unknown);
    EXPECT_THAT(result.notes, Contains(HasSubstr("the loop on line 5")));
    EXPECT_EQ(check_cpp(threads, {.ask = {"hang"}, .bound = 8}).hang, Verdict::Yes);
  }
}

// With load buffering, P1 can see y early and undo P0's exchange any number of times, but not for ever.
TEST(Check, LoopsThatNoDepthCoversEndOnlyIfThatIsProved) {
  const auto hang = [](const std::string& type, const std::string& others, Options options = {}) {
    options.ask = {"hang"};
    const std::string threads = "constexpr auto any = std::memory_order_relaxed;\nstd::atomic<" + type +
                                "> turn;\n"
                                "P0 { while (!turn.exchange(1, any)); y.store(1, any); }\n"
                                "P1 { while (!y.load(any)); while (turn.exchange(0, any)); }\n";
    return check_cpp(threads + others, options).hang;
  };
  // Hangs only if it sees `turn` change eight times.
  std::string watcher = "P2 { if (true";
  for (int i = 0; i < 4; ++i) watcher += " && turn.load(any) && !turn.load(any)";
  watcher += " && turn.load(any)) while (!x.load(any)); }";
  for (const std::string type : {"int", "bool"}) {
    EXPECT_EQ(hang(type, ""), Verdict::No);
    EXPECT_EQ(hang(type, "", {.engine = Engine::Z3}), Verdict::No);
    EXPECT_EQ(hang(type, watcher), Verdict::Unknown);
    EXPECT_EQ(hang(type, watcher, {.bound = 7}), Verdict::Yes);
  }
}

TEST(Check, TellsStarvationFromAWaitThatNothingEnds) {
  const Result result = check_cpp(
      "std::mutex m;\nP0 { m.lock(); x = 1; m.unlock(); }\n"
      "P1 { for (int seen = 0; !seen;) { m.lock(); seen = x; m.unlock(); } }",
      {.ask = {"hang"}});
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_THAT(result.findings[0].lines,
              Contains(testing::ContainsRegex("P0 waits .* it starves: P1 does change it")));
}

TEST(Check, AQuestionThatNeedsARelationIsUnknownWithoutIt) {
  const auto test = fenceline::Test::parse(
      "C++ t\n{ std::atomic<int> x; }\nP0 { x.wait(0); }\nP1 { x = 1; x.notify_one(); }");
  const Result result = check(test, Model::parse("acyclic po | rf | co | fr"));
  EXPECT_EQ(result.hang, Verdict::Unknown);
  EXPECT_EQ(result.deadlock_prone, Verdict::Unknown);
  EXPECT_THAT(result.notes, testing::UnorderedElementsAre(HasSubstr("no 'hb'"), HasSubstr("no 'ordered'")));
}

TEST(Check, ALoopThatNeverWaitsNeedsNoOrderedRelation) {
  const auto test =
      fenceline::Test::parse("C++ t\n{ std::atomic<int> x; }\nP0 { while (x == 1) {} }\nP1 { x = 2; }");
  for (const Engine engine : {Engine::Explore, Engine::Direct, Engine::Z3})
    EXPECT_EQ(check(test, Model::parse("acyclic po | rf | co | fr"), {.engine = engine}).deadlock_prone,
              Verdict::No);
}

TEST(Check, NamesTheCauseOfARace) {
  for (const auto& [name, cause] : {std::pair("lock-block-fences", "too narrow"),
                                    {"publish-private", "not declared coherent"},
                                    {"peterson-plain", "a loop spins on"},
                                    {"barrier-buffer", "storage class"}}) {
    const auto test = fenceline::Test::load(fmt::format("{}/litmus/gpu/{}.litmus", FENCELINE_ROOT, name));
    EXPECT_THAT(check(test, Model::builtin(test.default_model()), {.ask = {"race"}}).findings.at(0).lines,
                Contains(HasSubstr(cause)));
  }
}

TEST(Check, AFlagMayNeedAnIdleIterationAndTheNext) {
  const auto test = fenceline::Test::parse("PTX t\nP0;\nL: atom.exch.acquire.gpu r0, y, 0;\nbeq r0, 0, L;");
  const Model model = Model::parse("acyclic po | rf\nflag ~empty co; rf; [GEN & ACQ] as rereads");
  for (const Engine engine : {Engine::Direct, Engine::Z3})
    EXPECT_EQ(check(test, model, {.engine = engine}).flags.at("rereads"), Verdict::Yes);
}

TEST(Check, ACancelledCheckIsUnknown) {
  const std::stop_source stop;
  const Result result =
      check_cpp(counts_to_nine,
                {.cancel = stop.get_token(), .progress = [&](const Progress&) { stop.request_stop(); }});
  EXPECT_EQ(result.holds, Verdict::Unknown);
  EXPECT_THAT(result.notes, Contains(HasSubstr("cancelled")));
}

TEST(Check, VerdictsDoNotDependOnTheCapOnStates) {
  const Result result = check_cpp("threads(4) { x = tid + 1; }\nforall (x != 2)", {.max_states = 1});
  EXPECT_EQ(result.states.size(), 1U);
  EXPECT_FALSE(result.states_complete);
  EXPECT_EQ(result.holds, Verdict::No);
}

TEST(Check, SaysWhenNothingWasChecked) {
  EXPECT_THAT(check_cpp("P0 { x = 1; }\nfilter (x == 2)\nforall (x == 3)").notes,
              Contains(HasSubstr("filter")));
  EXPECT_THAT(check_cpp("P0 { while (!x); }\nforall (x == 3)").notes, Contains(HasSubstr("vacuous")));
}

TEST(Check, NotesWhatATranslationWeakens) {
  const auto test = fenceline::Test::load(FENCELINE_ROOT "/litmus/c/sb-seq-cst.litmus");
  EXPECT_THAT(check(test, Model::builtin("vulkan")).notes, Contains(HasSubstr("seq_cst is WEAKENED")));
  EXPECT_THROW(check(fenceline::Test::load(FENCELINE_ROOT "/litmus/ptx/proxy-texture.litmus"),
                     Model::builtin("cpp20")),
               NotExpressible);
}

TEST(Check, AReorderingNamesTheLinesThatWouldSwap) {
  const Result result = check_cpp(
      "void meet(std::atomic<int>& mine, std::atomic<int>& other) {\n"
      "  mine.store(1, std::memory_order_release);\n"
      "  while (!other.load(std::memory_order_acquire));\n"
      "}\nP0 { meet(x, y); }\nP1 { meet(y, x); }");
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_THAT(
      result.findings[0].lines,
      Contains(testing::ContainsRegex("relies on its store .*mine.store.*line 4.*other.load.*line 5")));
  EXPECT_TRUE(result.findings[0].is_handshake);
}

TEST(Check, ALockIsReportedBeforeAHandshake) {
  const Result result = check_cpp(
      "std::atomic<int> ping, pong;\n"
      "void pass(std::atomic<int>& m) { while (m.exchange(1, std::memory_order_acquire));"
      " m.store(0, std::memory_order_release); }\n"
      "P0 { ping.store(1, std::memory_order_relaxed); while (!pong); pass(x); pass(y); }\n"
      "P1 { while (!ping); pong = 1; pass(y); pass(x); }",
      {.ask = {"deadlock_prone"}});
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_FALSE(result.findings[0].is_handshake);
  EXPECT_THAT(result.findings[0].lines, Contains(HasSubstr("P0 holds x and waits for y")));
}

TEST(Check, ThreadsMayShareATestAndAModel) {
  const auto test = fenceline::Test::load(FENCELINE_ROOT "/litmus/deadlock/unlock-then-lock.litmus");
  const Model model = Model::builtin("cpp20");
  const auto run = [&](Engine engine) {
    const Options options{.timeout = std::chrono::hours(1), .engine = engine};
    return to_json(check(test, model, options)) + fix(test, model, options).diff;
  };
  std::vector<std::future<std::string>> results;
  for (const Engine engine : {Engine::Auto, Engine::Z3, Engine::Auto, Engine::Z3})
    results.push_back(std::async(std::launch::async, run, engine));
  for (auto& result : results)
    EXPECT_THAT(result.get(), testing::AllOf(HasSubstr(R"("deadlock_prone":"yes")"), HasSubstr("acq_rel")));
}

}  // namespace
}  // namespace fenceline
