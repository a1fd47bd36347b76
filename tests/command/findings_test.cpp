// What is said of the faults of real programs, in each format.

#include <nlohmann/json.hpp>

#include "command/programs.hpp"

namespace fenceline {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Findings : public ProgramTest {
 protected:
  /// The report on a program, which must show nothing of the runtime's or the standard library's insides.
  std::string report_on(const std::string& name, const std::string& text, int status = 1) {
    shell.write(name, text);
    std::string report = output_of("fenceline check " + name, status);
    EXPECT_THAT(report, Not(ContainsRegex("fenceline_|/runtime/|/usr/|/rustc/|::__|_M_")));
    return report;
  }
};

TEST_F(Findings, ARaceNamesItsFieldItsCallsAndTheOrderThatIsMissing) {
  EXPECT_THAT(
      report_on("test.c", weak_message),
      AllOf(HasSubstr("thread 1 writes box.data (test.c:4) and main reads box.data (test.c:5), and nothing "
                      "orders them"),
            HasSubstr("thread 1 writes box.ready = 1 (relaxed, test.c:4) and then main reads box.ready = 1 "
                      "(acquire, test.c:5), but that orders nothing: the write does not release"),
            HasSubstr("      in receive\n      called from two.h:9, in main\n"),
            HasSubstr("Mend it: fenceline fix test.c")));
}

TEST_F(Findings, AWaitIsSaidToTimeOutOrToWakeForNoReason) {
  const auto report_unless = [&](const std::string& result) {
    return report_on("test.c", R"(#include <assert.h>
#include <errno.h>
#include <pthread.h>
pthread_mutex_t mutex;
pthread_cond_t changed;
int main(void) {
  const struct timespec deadline = {1, 0};
  pthread_mutex_lock(&mutex);
  assert(pthread_cond_timedwait(&changed, &mutex, &deadline) == )" +
                                   result + ");\n}\n");
  };
  EXPECT_THAT(report_unless("0"), AllOf(HasSubstr("and times out (test.c:9), as can always happen"),
                                        Not(HasSubstr("for no reason"))));
  EXPECT_THAT(report_unless("ETIMEDOUT"),
              AllOf(HasSubstr("wakes for no reason"), Not(HasSubstr("times out"))));
}

TEST_F(Findings, TheEndOfAProgramIsGivenItsCause) {
  EXPECT_THAT(report_on("test.cpp", "#include <thread>\nint main() { std::thread forgotten([] {}); }\n"),
              HasSubstr("main destroys a std::thread that is neither joined nor detached (test.cpp:2)"));
  EXPECT_THAT(
      report_on("test.cpp", "#include <stdexcept>\nint main() { throw std::range_error(\"closed\"); }\n"),
      HasSubstr("main throws an exception that nothing catches: closed (test.cpp:2)"));
  EXPECT_THAT(report_on("test.c", "int main(void) { return 1; }\n"),
              HasSubstr("main ends the program with the exit status 1 (test.c:1)"));
}

TEST_F(Findings, APassThatSaysLittleHasANote) {
  EXPECT_THAT(report_on("test.c", "int main(void) {}\n", 0), HasSubstr("the program starts no thread"));
  const auto report_if = [&](const std::string& value) {
    return report_on("test.c",
                     R"(#include <genmc.h>
#include "two.h"
_Atomic int flag;
static void send(void) { flag = 1; }
static void receive(void) { __VERIFIER_assume(flag == )" +
                         value + "); }\n",
                     0);
  };
  EXPECT_THAT(report_if("2"), HasSubstr("an assumption fails in every execution"));
  EXPECT_THAT(report_if("1"), Not(HasSubstr("note:")));
}

TEST_F(Findings, TheElementsOfAnArrayFromNewHaveTheirIndices) {
  EXPECT_THAT(report_on("test.cpp", R"(#include "two.h"
struct Slot { ~Slot() {} long value = 0; };
Slot* slots = new Slot[3];
static void send() { Slot& slot = slots[1]; slot.value = 1; }
static void receive() { slots[1].value = 2; }
)"),
              HasSubstr("writes Slot[1].value"));
}

TEST_F(Findings, ALongExecutionIsCutToTheStepsThatMatter) {
  shell.write("test.c", R"(#include <stdatomic.h>
#include "two.h"
atomic_int noise, x, y;
static void send(void) {
  for (int i = 0; i < 200; ++i) atomic_store_explicit(&noise, i, memory_order_relaxed);
  atomic_store_explicit(&x, 1, memory_order_relaxed);
  atomic_store_explicit(&y, 1, memory_order_relaxed);
}
static void receive(void) {
  if (atomic_load(&y)) assert(atomic_load(&x) + atomic_load(&noise) * 0);
}
)");
  const json finding = json::parse(output_of("fenceline check test.c --format json", 1))["findings"][0];
  EXPECT_EQ(finding["question"], "assert_fails");
  EXPECT_THAT(
      finding["lines"][1].get<std::string>(),
      HasSubstr("the relaxed write of x (test.c:6) is not ordered before the relaxed write of y (test.c:7)"));
  EXPECT_EQ(finding["places"][0]["stack"][0]["line"], 10);
  EXPECT_EQ(finding["places"][0]["stack"][1]["function"], "main");
  EXPECT_LE(finding["witness"]["events"].size(), 16U);
  EXPECT_GT(finding["witness"]["events_left_out"], 180);
}

TEST_F(Findings, AMemoryErrorNamesTheObjectAndWhereItBeganAndEnded) {
  EXPECT_THAT(report_on("test.c", R"(#include <stdlib.h>
#include "two.h"
struct node { int key, value; };
static void send(void) {}
static void receive(void) {
  struct node* node = calloc(1, sizeof *node);
  node->key = 1;
  free(node);
  assert(node->value == 0);
}
)"),
              AllOf(HasSubstr("main reads node.value after it was freed (test.c:9)"),
                    HasSubstr("test.c:8: main frees node"), HasSubstr("test.c:6: main allocates node"),
                    Not(HasSubstr("Mend it"))));
}

TEST_F(Findings, AWeakExchangeThatFailsForNoReasonIsSaidTo) {
  EXPECT_THAT(report_on("test.c", R"(#include <stdatomic.h>
#include "two.h"
atomic_int owner;
static void send(void) { int none = 0; assert(atomic_compare_exchange_weak(&owner, &none, 1)); }
static void receive(void) {}
)"),
              HasSubstr("thread 1 fails a weak compare-exchange of owner for no reason (seq_cst, test.c:4)"));
}

TEST_F(Findings, ALostWakeUpIsToldWithTheLookThatCameTooEarly) {
  EXPECT_THAT(report_on("test.c", R"(#include "two.h"
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
_Atomic int done;
static void send(void) { done = 1; pthread_cond_signal(&changed); }
static void receive(void) {
  pthread_mutex_lock(&mutex);
  while (!done) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}
)"),
              AllOf(HasSubstr("main waits on changed (test.c:8), and the last wake-up, by thread 1 "
                              "(test.c:5), comes before it sleeps"),
                    HasSubstr("main reads done = 0 (seq_cst, test.c:8) and so decides to sleep")));
}

TEST_F(Findings, LocksOfTheLibraryDeadlockOnlyIfTheyAreNested) {
  const std::string start = "#include <mutex>\n#include \"two.h\"\nstd::mutex a, b;\n";
  EXPECT_THAT(report_on("test.cpp", start + R"(static void send() { std::lock_guard x(a), y(b); }
static void receive() { std::lock_guard x(b), y(a); })"),
              AllOf(HasSubstr("main waits to lock a (test.cpp:5), which thread 1 has locked (test.cpp:4)"),
                    HasSubstr("thread 1 waits to lock b (test.cpp:4), which main has locked (test.cpp:5)")));
  EXPECT_THAT(
      report_on("test.cpp", start + R"(static void send() { a.lock(); a.unlock(); b.lock(); b.unlock(); }
static void receive() { b.lock(); b.unlock(); a.lock(); a.unlock(); })",
                0),
      AllOf(HasSubstr("the unlock of a (test.cpp:4) is not ordered before the lock of b (test.cpp:4)"),
            HasSubstr("the reordering is safe in practice")));
}

TEST_F(Findings, ASpinLockOfOnesOwnIsNotSaidToBeSafeInPractice) {
  EXPECT_THAT(report_on("test.c", R"(#include "two.h"
int a, b;
static void visit(int* lock) {
  while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {}
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}
static void send(void) { visit(&a); visit(&b); }
static void receive(void) { visit(&b); visit(&a); }
)",
                        0),
              AllOf(HasSubstr("DEADLOCK-PRONE"), HasSubstr("thread 1 holds a and waits for b"),
                    HasSubstr("called from test.c:7, in send"), Not(HasSubstr("safe in practice"))));
}

TEST_F(Findings, RustSpeaksOfChannelsAndScopes) {
  EXPECT_THAT(report_on("test.rs", R"(fn main() {
    let (sender, receiver) = std::sync::mpsc::channel::<u32>();
    std::thread::scope(|scope| {
        scope.spawn(move || receiver.recv());
    });
    drop(sender);
}
)"),
              AllOf(HasSubstr("thread 1 waits to receive from a channel (test.rs:4)"),
                    HasSubstr("some Sender has not been dropped"),
                    HasSubstr("main waits for the threads of its scope (test.rs:3)")));
}

TEST_F(Findings, CodeWithoutDebugInformationIsToldByItsFunctions) {
  EXPECT_THAT(report_on("test.ll", R"(define i32 @peek(ptr %p) {
  %value = load i32, ptr %p
  ret i32 %value
}
define i32 @main() {
  %value = call i32 @peek(ptr null)
  ret i32 %value
})"),
              HasSubstr("  main reads through a null pointer\n      in peek\n      called from main\n"));
}

TEST_F(Findings, ExplainDrawsThemAndTheSourceStaysText) {
  std::string text = weak_message;
  text.insert(text.find("static void receive"), "/*<script>\"&*/");
  shell.write("a<b>.c", text);
  EXPECT_THAT(output_of("fenceline explain 'a<b>.c'", 1), HasSubstr("the write does not release"));
  for (const std::string format : {"svg", "html"}) {
    EXPECT_THAT(output_of("fenceline explain 'a<b>.c' --format " + format, 1),
                AllOf(HasSubstr("<svg"), HasSubstr("writes box.data = 1"), HasSubstr("a&lt;b&gt;.c:4"),
                      HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script>")), Not(HasSubstr("<b>"))));
  }
}

TEST_F(Findings, CompareShowsWhichModelAllowsOne) {
  shell.write("test.c", R"(#include "two.h"
int x, y, both;
static void cross(int* from, int* to) {
  int seen = __atomic_load_n(from, __ATOMIC_RELAXED);
  __atomic_store_n(to, 1, __ATOMIC_RELAXED);
  if (seen) assert(__atomic_fetch_add(&both, 1, __ATOMIC_RELAXED) == 0);
}
static void send(void) { cross(&x, &y); }
static void receive(void) { cross(&y, &x); }
)");
  const std::string compare = "fenceline compare test.c --models rc11,cpp20";
  EXPECT_THAT(output_of(compare, 1), ContainsRegex(R"(\* assertion +none fails +FAILS)"));
  EXPECT_THAT(output_of(compare + " --format html", 1), HasSubstr("this takes a reordering"));
}

}  // namespace
}  // namespace fenceline
