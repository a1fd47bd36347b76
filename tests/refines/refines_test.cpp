#include <fenceline/refines.hpp>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <random>

namespace fenceline {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
using enum Refinement::Status;

Refinement refine(const std::string& before, const std::string& after, int context = 0,
                  const Options& options = {}) {
  const auto first = fenceline::Test::parse(before, {.file = "before"});
  const auto second = fenceline::Test::parse(after, {.file = "after"});
  return refines(first, Model::builtin(first.default_model()), second, Model::builtin(second.default_model()),
                 {context}, options);
}

std::string cpp(const std::string& threads) {
  return "C++ t\n{ std::atomic<int> x; std::atomic<int> y; int data; }\n" + threads + "\n";
}

constexpr const char* message = R"(
P0 { x.store(1, std::memory_order_relaxed); y.store(1, std::memory_order_release); }
P1 { int r0 = y.load(std::memory_order_acquire); int r1 = x.load(std::memory_order_relaxed); })";

std::string message_in_ptx(const std::string& order) {
  return fmt::format(R"(PTX t
{{ x=0; y=0; data=0; }}
 P0@cta 0,gpu 0 | P1@cta 1,gpu 0 ;
 st.relaxed.sys x, 1 | ld.acquire.sys r0, y ;
 st.{}.sys y, 1 | ld.relaxed.sys r1, x ;
)",
                     order);
}

TEST(Refines, ChecksAMappingWithEachTestUnderItsOwnModel) {
  const Refinement sound = refine(cpp(message), message_in_ptx("release"), 1);
  EXPECT_EQ(sound.status, Refines);
  EXPECT_EQ(sound.after.model, "ptx");
  EXPECT_THAT(sound.observed, ElementsAre("1:r0", "1:r1", "data", "x", "y"));
  const Refinement unsound = refine(cpp(message), message_in_ptx("relaxed"));
  EXPECT_EQ(unsound.status, Adds);
  EXPECT_THAT(unsound.added_states, ElementsAre("1:r0=1 1:r1=0 data=0 x=1 y=1"));
  EXPECT_EQ(unsound.evidence.executions.size(), 1U);
}

TEST(Refines, ObservesWhatEitherConditionNames) {
  const std::string before = cpp("P0 { x = 1; y = 1; }");
  const std::string after = cpp("P0 { x = 1; y = 2; }");
  EXPECT_EQ(refine(before, after).status, Adds);
  EXPECT_EQ(refine(before + "exists (x=1)", after).status, Refines);
  EXPECT_EQ(refine(before + "exists (x=1)", after + "exists (y=1)").status, Adds);
}

TEST(Refines, MatchesVariablesAndAddressesByName) {
  const std::string code = "P0 { p = &a; int r[2] = {1, 2}; int& same = b; same = 2; }";
  const Refinement refinement =
      refine("C++ t\n{ int a; int b; int* p; }\n" + code, "C++ t\n{ int* p; int b; int a; }\n" + code);
  EXPECT_EQ(refinement.status, Refines);
  EXPECT_THAT(refinement.observed, Contains("0:r[1]"));
}

TEST(Refines, RefusesToPassOverAVariable) {
  const std::string before = cpp("P0 { int a = x; }");
  EXPECT_THAT([&] { refine(before + "exists (0:a=1)", cpp("P0 { }")); },
              ThrowsMessage<Error>(HasSubstr("before:4:1: error: '0:a' is observed")));
  EXPECT_THAT([&] { refine(before, cpp("P0 { int b = 1; }")); },
              ThrowsMessage<Error>(HasSubstr("lacks '0:a'")));
  EXPECT_THAT([&] { refine(before, "C++ t\n{ int x; int y; }\nP0 { int a = x; }"); },
              ThrowsMessage<Error>(HasSubstr("lacks 'data'")));
  EXPECT_THAT(refine(before, cpp("P0 { }")).notes, ElementsAre("not compared, since only in BEFORE: 0:a"));
}

TEST(Refines, SaysThatARacyBeforeIsUndefined) {
  const std::string racy = cpp("P0 { data = 1; } P1 { data = 2; }");
  const std::string clean = cpp("P0 { data = 1; } P1 { }");
  EXPECT_EQ(refine(racy, clean, 2).status, Undefined);
  EXPECT_THAT(to_text(refine(racy, clean)), HasSubstr("A data race"));
  EXPECT_THAT(refine(clean, racy).added_faults, ElementsAre("race"));
}

TEST(Refines, ComparesEachAssertionWithItsTwin) {
  const std::string before = cpp("P0 { int a = 1; assert(a == 2); assert(a == 1); a = 0; }");
  const std::string after = cpp("P0 { int a = 2; assert(a == 2); assert(a == 1); a = 0; }");
  EXPECT_EQ(refine(before, before).status, Refines);
  EXPECT_THAT(refine(before, after).added_faults, ElementsAre("assert_fails"));
  EXPECT_THAT(refine(cpp("P0 { }"), cpp("P0 { assert(x == 1); }")).added_faults, ElementsAre("assert_fails"));
}

TEST(Refines, FindsANewHang) {
  const std::string ends = cpp("P0 { while (x == 1); }");
  const std::string hangs = cpp("P0 { while (x == 0); }");
  EXPECT_THAT(refine(ends, hangs).added_faults, ElementsAre("hang"));
  EXPECT_EQ(refine(hangs, hangs).status, Refines);
}

TEST(Refines, IsUnknownIfASearchIsCutShort) {
  Options options;
  options.max_states = 1;
  EXPECT_EQ(refine(cpp(message), cpp(message), 0, options).status, Unknown);
  EXPECT_EQ(refine(cpp("P0 { x = 1; }"), cpp("P0 { x = 1; }"), 1, options).status, Unknown);
  const std::stop_source stop;
  stop.request_stop();
  options = {};
  options.cancel = stop.get_token();
  EXPECT_EQ(refine(cpp(message), cpp(message), 2, options).status, Unknown);
}

TEST(Context, WritesAValueThatTheTestLooksFor) {
  EXPECT_THAT(refine(cpp("P0 { if (x == 42) y = 1; }"), cpp("P0 { if (x == 42) y = 2; }"), 1).context,
              HasSubstr("x.store(42,"));
}

TEST(Context, TakesAMutex) {
  const auto test = [](const std::string& code) {
    return "C++ t\n{ std::mutex m; int data; }\nP0 { " + code + " }";
  };
  const std::string inside = test("m.lock(); data = 1; m.unlock();");
  const std::string outside = test("m.lock(); m.unlock(); data = 1;");
  EXPECT_THAT(refine(inside, outside, 3).context, HasSubstr("m.try_lock()"));
  EXPECT_EQ(refine(outside, inside, 3).status, Refines);
}

TEST(Context, DoesNotTakeAnAtomicForAMutex) {
  const auto test = [](int value) {
    return cpp(
        fmt::format("P0 {{ int e = 0; x.compare_exchange_strong(e, 1, std::memory_order_acquire); "
                    "if (e == 7) y = {}; }}",
                    value));
  };
  EXPECT_THAT(refine(test(1), test(2), 1).context, HasSubstr("x.store(7,"));
}

TEST(Context, IsUnknownIfItCanReachNoVariable) {
  const std::string test = "CUDA t\nk<<<1, 1>>> { __shared__ int s; s = 1; }";
  EXPECT_EQ(refine(test, test).status, Refines);
  EXPECT_EQ(refine(test, test, 1).status, Unknown);
}

TEST(Context, IsPlacedWhereAScopeMatters) {
  const auto test = [](const std::string& scope) {
    return fmt::format("PTX t\n{{ x=0; }}\n P0@cta 0,gpu 0 ;\n st.relaxed.{} x, 1 ;\n", scope);
  };
  const Refinement narrowed = refine(test("gpu"), test("cta"), 1);
  EXPECT_THAT(narrowed.added_faults, ElementsAre("race"));
  EXPECT_THAT(narrowed.context, HasSubstr("in the device of P0"));
  EXPECT_EQ(refine(test("cta"), test("gpu"), 2).status, Refines);
}

TEST(Context, IsCodeThatShowsTheDifferenceWhenPastedIn) {
  struct Case {
    std::string start;
    std::string data;
    std::string release;
  };
  const std::array cases = {
      Case{"C++ t\n{ int d; std::atomic<int> f; }\nP0 {", "d = 1;", "f.store(1, std::memory_order_release);"},
      Case{"C t\n{ int d; atomic_int f; }\nP0 {", "d = 1;", "atomic_store(&f, 1);"},
      Case{"C t\n{ }\nP0 (int* d, atomic_int* f) {", "*d = 1;", "atomic_store(f, 1);"},
      Case{"CUDA t\n{ __device__ int d; __device__ int f; }\nP0 {", "d = 1;",
           "cuda::atomic_ref<int, cuda::thread_scope_system>(f).store(1);"},
      Case{"GLSL t\n{ buffer B { devicecoherent int d; int f; }; }\nP0 {", "d = 1;",
           "atomicStore(f, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);"},
  };
  for (const Case& one : cases) {
    const std::string before = one.start + one.data + one.release + "}\n";
    const std::string after = one.start + one.release + one.data + "}\n";
    const Refinement found = refine(before, after, 2);
    SCOPED_TRACE(to_text(found));
    EXPECT_THAT(found.added_faults, ElementsAre("race"));
    const std::string observed = "locations [d]";
    EXPECT_THAT(refine(before + found.context + observed, after + found.context + observed).added_faults,
                ElementsAre("race"));
  }
}

std::string random_statement(std::mt19937& random, bool has_scopes, int index) {
  const auto pick = [&](const auto& all) { return all[random() % all.size()]; };
  const std::string scope = fmt::format(
      "cuda::thread_scope_{}", has_scopes ? pick(std::array{"block", "system", "system"}) : "system");
  const std::string cell = fmt::format("cuda::atomic_ref<int, {}>({})", scope, pick(std::array{"x", "y"}));
  const auto order = [&](const auto& all) { return fmt::format("cuda::memory_order_{}", pick(all)); };
  const std::array statements = {
      fmt::format("r{} = {}.load({});", index, cell, order(std::array{"relaxed", "acquire", "seq_cst"})),
      fmt::format("{}.store({}, {});", cell, index + 1, order(std::array{"relaxed", "release", "seq_cst"})),
      fmt::format("r{} = {}.exchange({}, {});", index, cell, index + 1,
                  order(std::array{"relaxed", "acq_rel"})),
      fmt::format("cuda::atomic_thread_fence({}, {});", order(std::array{"acq_rel", "seq_cst"}), scope),
      std::string(random() % 2 == 0 ? "data = 1;" : "r0 += data;"),
  };
  return pick(statements);
}

TEST(Context, PruningAndThreadsChangeNoVerdict) {
  const char* const asked = std::getenv("FENCELINE_ROUNDS");
  const int rounds = asked != nullptr ? std::stoi(asked) : 13;
  const std::array models = {"cpp20", "ptx", "vulkan", "rc11", "tso"};
  int differences = 0;
  for (int round = 0; round < rounds; ++round) {
    std::mt19937 random(round);
    const std::string name = models[round % models.size()];
    const Model model = Model::builtin(name);
    // Nothing is assumed of a model that is not built in, so each of its contexts is checked.
    const Model copy = Model::parse(Model::builtin_text(name));
    const bool has_scopes = round % 7 == 6;
    std::array<std::string, 3> code;
    for (int i = 0; i < 3; ++i) code[i] = random_statement(random, has_scopes, i);
    const auto test = [&] {
      return fenceline::Test::parse(fmt::format(
          "CUDA t\n{{ __device__ int x, y, data; }}\nP0 {{ int r0 = 0, r1 = 0, r2 = 0; {} {} {} }}", code[0],
          code[1], code[2]));
    };
    const auto before = test();
    std::swap(code[1], code[2 * (random() % 2)]);
    const auto after = test();
    Options options;
    options.threads = 2;
    const Refinement pruned = refines(before, after, model, {2});
    const Refinement full = refines(before, after, copy, {2}, options);
    SCOPED_TRACE(before.text() + '\n' + after.text() + '\n' + to_text(full));
    EXPECT_NE(pruned.status, Unknown);
    EXPECT_EQ(pruned.status, full.status);
    EXPECT_EQ(pruned.contexts_covered, full.contexts_covered);
    if (pruned.status != Adds) continue;
    EXPECT_EQ(to_text(pruned), to_text(refines(before, after, model, {2}, options)));
    differences += pruned.context.empty() ? 0 : 1;
  }
  EXPECT_GT(differences, 0);
}

TEST(RefinementReports, KeepTheUsersTextAsText) {
  const std::string start = "C++ <b>\"\n{ std::atomic<int> x; }\n";
  const Refinement refinement = refine(start + "P0 { x = 2; }", start + "P0 { x = 1; x = 2; }", 1);
  EXPECT_THAT(to_text(refinement), HasSubstr("only in AFTER   x=2 1:r0=1"));
  EXPECT_THAT(to_json(refinement), HasSubstr(R"("test":"<b>\"","model":"cpp20"},"status":"adds")"));
  const std::string page = to_html(refinement);
  EXPECT_THAT(page, HasSubstr("<svg"));
  EXPECT_THAT(page, Not(HasSubstr("<b>")));
}

}  // namespace
}  // namespace fenceline
