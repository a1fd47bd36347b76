// What `fix` leaves, and what it keeps.

#include "fix/helpers.hpp"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Fix fix_text(const std::string& text, const Options& options = {}) {
  const Test test = Test::parse(text);
  return fix(test, model_of(test), options);
}

TEST(Leftovers, AHangThatNeedsASchedulerDoesNotStopARaceFromBeingMended) {
  const Marked marked(R"(CUDA t
{ __device__ int flag; __device__ int data; __device__ int copy; }
kernel<<<2, 1>>> {
  if (blockIdx.x == 0) { data = 1;«→ __threadfence();» atomicExch(&flag, 1); }
  else { while (!atomicAdd(&flag, 0)); __threadfence(); copy = data; }
})");
  const Fix result = fix_text(marked.before());
  EXPECT_EQ(result.status, Fix::Status::Partial);
  EXPECT_EQ(result.text, marked.after());
  EXPECT_THAT(result.left, ElementsAre("hang"));
  EXPECT_THAT(reasons_of(result), HasSubstr("needs a fairer scheduler"));
  EXPECT_EQ(fix_text(marked.before(), {.scheduler = Scheduler::Fair}).status, Fix::Status::Changed);
}

TEST(Leftovers, AFailedAssertionDoesNotStopARaceFromBeingMended) {
  const Marked marked(R"(C++ t
{ std::atomic<int> flag; int data; }
P0 { data = 1; flag.store(1, std::memory_order_«relaxed→release»); }
P1 { if (flag.load(std::memory_order_acquire)) data = 2; else assert(false); })");
  const Fix result = fix_text(marked.before());
  EXPECT_EQ(result.status, Fix::Status::Partial);
  EXPECT_EQ(result.text, marked.after());
  EXPECT_THAT(result.left, ElementsAre("assert_fails"));
}

TEST(Leftovers, ARaceThatCannotBeMendedDoesNotStopAnother) {
  for (const char* const text : {
           R"(C++ on-one-line
{ std::atomic<int> flag; int data, first, last; }
P0 { first = 1; data = 1; flag.store(1, std::memory_order_«relaxed→release»); last = 1; }
P1 { first = 2; if (flag.load(std::memory_order_«relaxed→acquire»)) data = 2; last = 2; })",
           R"(C++ through-one-function
{ std::atomic<int> flag; int data, hits; }
void put(int& where) { where = 1; }
P0 { put(data); flag.store(1, std::memory_order_«relaxed→release»); put(hits); }
P1 { put(hits); while (!flag.load(std::memory_order_acquire)); put(data); })",
           R"(C++ on-one-variable
{ std::atomic<int> flag; int data; }
P0 { data = 1; flag.store(1, std::memory_order_«relaxed→release»); }
P1 { int early = data; if (flag.load(std::memory_order_acquire)) data = early; })",
           R"(CUDA with-a-new-fence
{ __device__ int flag, data, hits; }
kernel<<<2, 1>>> {
  if (blockIdx.x == 0) { data = 1;«→ __threadfence();» atomicExch(&flag, 1); }
  else if (atomicAdd(&flag, 0)) { __threadfence(); data = 2; }
  hits++;
})"}) {
    const Marked marked(text);
    const Fix result = fix_text(marked.before());
    EXPECT_EQ(result.status, Fix::Status::Partial) << text;
    EXPECT_EQ(result.text, marked.after());
    EXPECT_THAT(result.left, ElementsAre("race"));
  }
}

TEST(Leftovers, EachVariableThatStillRacesIsNamed) {
  const Fix result = fix_text("C++ t\n{ int first, last; }\nthreads(3) { first++; last++; }");
  EXPECT_EQ(result.status, Fix::Status::Impossible);
  EXPECT_THAT(reasons_of(result), HasSubstr("Races are left on first, last."));
}

TEST(Leftovers, AnAssertionThatCannotBeMendedDoesNotStopAnother) {
  const Marked marked(R"(C++ t
{ std::atomic<int> flag, data; }
P0 { data.store(1, std::memory_order_relaxed); flag.store(1, std::memory_order_«relaxed→release»); }
P1 { if (flag.load(std::memory_order_acquire)) assert(data.load(std::memory_order_relaxed));
     else assert(false); })");
  const Fix result = fix_text(marked.before());
  EXPECT_EQ(result.text, marked.after());
  EXPECT_THAT(result.left, ElementsAre("assert_fails"));
  EXPECT_THAT(reasons_of(result), AllOf(HasSubstr("line 5"), Not(HasSubstr("line 4"))));
}

TEST(Leftovers, AHandshakeIsOrderedOnlyWhenAsked) {
  const std::string text = R"(C++ t
{ std::atomic<int> a, b; }
P0 { a.store(1, std::memory_order_release); while (!b.load(std::memory_order_acquire)); }
P1 { b.store(1, std::memory_order_release); while (!a.load(std::memory_order_acquire)); })";
  const Fix left = fix_text(text);
  EXPECT_EQ(left.status, Fix::Status::Unchanged);
  EXPECT_THAT(left.left, ElementsAre("deadlock_prone"));
  EXPECT_THAT(reasons_of(left), HasSubstr("--ask deadlock_prone"));
  EXPECT_THAT(fix_text(text, {.ask = {"deadlock_prone"}}).text, HasSubstr("seq_cst"));
}

TEST(Leftovers, OnlyALoopThatWaitsOnTheRacingVariableIsSaidToWait) {
  const auto reasons = [](const std::string& code) {
    return reasons_of(fix_text("C++ t\n{ int in[2] = {1, 0}; int sum; }\nthreads(2) { " + code + " }"));
  };
  const auto is_no_wait = AllOf(HasSubstr("data race"), Not(HasSubstr("waits on")));
  EXPECT_THAT(reasons("int s = 0; for (int i = 0; i < 2; i++) s += in[i]; sum = s;"), is_no_wait);
  EXPECT_THAT(reasons("int s = 0; for (int i = 0; i < 2; i++) s += sum; sum = s;"), is_no_wait);
  EXPECT_THAT(reasons("while (in[1]); sum = 1;"), is_no_wait);
}

TEST(Leftovers, ARaceThroughTheReadOnlyCacheCallsForAnOrdinaryLoad) {
  const auto test =
      fenceline::Test::load(FENCELINE_ROOT "/tests/cases/cuda/read-only-cache-of-written-data.litmus");
  EXPECT_THAT(reasons_of(fix(test, model_of(test))),
              AllOf(HasSubstr("ordinary load"), Not(HasSubstr("become atomic"))));
}

TEST(Comments, StayInsideWhatIsRewritten) {
  const std::string reader = "P1 { if (flag.load(std::memory_order_acquire)) data = 2; }";
  const auto rewritten = [&](const std::string& store, const auto& search) {
    const auto test = fenceline::Test::parse("C++ t\n{ std::atomic<int> flag; int data; }\nP0 { data = 1; " +
                                             store + " }\n" + reader);
    const Fix result = search(test, model_of(test), {});
    EXPECT_EQ(result.status, Fix::Status::Changed);
    EXPECT_FALSE(has_finding(result.text, model_of(test)));
    return result.text;
  };
  EXPECT_THAT(rewritten("flag /* a */ = // b\n 1;", weaken),
              HasSubstr("flag.store(/* a */ // b\n 1, std::memory_order_release);"));
  EXPECT_THAT(rewritten("flag /* a */ ++;", weaken), AllOf(HasSubstr("fetch_add"), HasSubstr("/* a */")));
  EXPECT_THAT(rewritten("flag.store(1, std::/* a */memory_order_relaxed /* b */);", fix),
              HasSubstr("flag.store(1, std::memory_order_release /* a */ /* b */);"));
  EXPECT_THAT(rewritten("flag.store(1, std::memory_order_release); "
                        "std::atomic_thread_fence(/* why */ std::memory_order_seq_cst);",
                        weaken),
              AllOf(HasSubstr("/* why */"), Not(HasSubstr("fence"))));
}

}  // namespace
}  // namespace fenceline
