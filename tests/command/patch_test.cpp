// `fix` and `fix --weaken` on real programs.

#include <map>

#include "command/programs.hpp"
#include "fix/helpers.hpp"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Patch : public ProgramTest {
 protected:
  /// Each file has its changes marked. `fix` must leave the files alone, and `git apply` must make exactly
  /// those changes. Gives the report.
  std::string expect_patch(const std::string& arguments, const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) shell.write(name, Marked(text).before());
    std::string report = output_of("fenceline fix -o fix.patch " + arguments);
    EXPECT_THAT(report, HasSubstr("checked again"));
    for (const auto& [name, text] : files) EXPECT_EQ(shell.read(name), Marked(text).before());
    EXPECT_EQ(output_of("git apply --whitespace=nowarn fix.patch"), "");
    for (const auto& [name, text] : files) EXPECT_EQ(shell.read(name), Marked(text).after());
    return report;
  }
};

TEST_F(Patch, KeepsLineEndsTabsAndByteOrderMarksInFilesWithBlanksInTheirNames) {
  const std::string report =
      expect_patch("'my test.c' -I 'my headers'",
                   {{"my headers/put it.h",
                     "\xEF\xBB\xBFstatic void put(int* p) { /* é */ __atomic_store_n(p, 1, "
                     "__ATOMIC_«RELAXED→RELEASE»); }\r\n"},
                    {"my test.c",
                     "\xEF\xBB\xBF#include <put it.h>\r\n#include \"two.h\"\r\n"
                     "#define GET(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)\r\n"
                     "int flag, data;\r\nstatic void send(void) { data = 1; put(&flag); }\r\n"
                     "static void receive(void) {\r\n\twhile (!GET(flag)) "
                     "{}\r\n«→\t__atomic_thread_fence(__ATOMIC_ACQUIRE);\r\n»"
                     "\tassert(data == 1);\r\n}"}});
  EXPECT_THAT(
      report,
      HasSubstr("my headers/put it.h:1: strengthen `__atomic_store_n(p, 1, __ATOMIC_RELAXED)` to release"));
}

TEST_F(Patch, PutsFencesNextToMacrosThatHideTheirOrders) {
  expect_patch("test.c", {{"test.c", R"(#include <stdatomic.h>
#include "two.h"
#define GET(x) atomic_load_explicit(&(x), memory_order_relaxed)
#define PUT(x) do { atomic_store_explicit(&(x), 1, memory_order_relaxed); } while (0)
atomic_int first, second;
int one, two;
static void send(void) {
  one = 1;
«→  atomic_thread_fence(memory_order_release);
»  PUT(first);
  two = 2;
«→  atomic_thread_fence(memory_order_release);
»  PUT(second);
}
static void receive(void) {
  if (!GET(first)) return;
«→  atomic_thread_fence(memory_order_acquire);
»  assert(one == 1);
  if (GET(second)) {
«→    atomic_thread_fence(memory_order_acquire);
»    assert(two == 2);
  }
}
)"}});
}

TEST_F(Patch, ChangesAllInstantiationsTogetherAndAParameterWhereItIsGiven) {
  expect_patch("test.cpp", {{"box.hpp", R"(#include <atomic>
template <class T>
struct Box {
  struct State { short full, unused; };
  std::atomic<State> state{};
  T value;
  void put(T v) { value = v; state.store({1, 0}, std::memory_order_«relaxed→release»); }
  bool is_full() { return state.load(std::memory_order::«relaxed→acquire»).full; }
};
struct Flag {
  std::atomic<int> word{0};
  void set(std::memory_order order) { word.store(1, order); }
};
)"},
                            {"test.cpp", R"(#include "box.hpp"
#include "two.h"
Box<int> small;
Box<long> large;
Flag idle, done;
int data;
static void send() {
  idle.set(std::memory_order_relaxed);
  small.put(1);
  large.put(2);
  data = 3;
  done.set(std::memory_order_«relaxed→release»);
}
static void receive() {
  if (small.is_full()) assert(small.value == 1);
  if (large.is_full()) assert(large.value == 2);
  if (done.word.load()) assert(data == 3);
}
)"}});
}

TEST_F(Patch, ChangesASystemHeaderOnlyIfTheFaultIsThere) {
  const std::string header = R"(static inline void store(int* p, int order) { __atomic_store_n(p, 1, order); }
static inline void poke(int* p) { __atomic_store_n(p, 1, __ATOMIC_RELAXED); }
static inline void publish(int* data, int* p) { *data = 1; __atomic_store_n(p, 1, __ATOMIC_)";
  const auto test = [](const std::string& send) {
    return "#include <lib.h>\n#include \"two.h\"\nint flag, data;\nstatic void send(void) { " + send +
           " }\nstatic void receive(void) { if (__atomic_load_n(&flag, __ATOMIC_ACQUIRE)) assert(data); }\n";
  };
  const std::string arguments = "test.c --cflag=-isystem --cflag=system";
  for (const char* const send : {"data = 1; store(&flag, __ATOMIC_«RELAXED→RELEASE»);",
                                 "data = 1; «→__atomic_thread_fence(__ATOMIC_RELEASE); »poke(&flag);"})
    expect_patch(arguments, {{"system/lib.h", header + "RELAXED); }\n"}, {"test.c", test(send)}});
  EXPECT_THAT(expect_patch(arguments, {{"system/lib.h", header + "«RELAXED→RELEASE»); }\n"},
                                       {"test.c", test("publish(&data, &flag);")}}),
              HasSubstr("system/lib.h is a system header"));
  // Nor is one weakened.
  shell.write("system/lib.h", header + "SEQ_CST); }\n");
  EXPECT_THAT(output_of("fenceline fix --weaken " + arguments), HasSubstr("no change"));
}

TEST_F(Patch, WeakensDefaultOrdersInCButNotWhatTheTestNeverRuns) {
  const std::string report = expect_patch("test.c --weaken", {{"test.c", R"(#include <stdatomic.h>
#include "two.h"
struct { atomic_int flag, count; } shared;
int data;
static void send(void) {
  data = 1;
«  atomic_thread_fence(memory_order_seq_cst);
→»  atomic_store«→_explicit»(&shared.flag, 1«→, memory_order_release»);
  «shared.count++→atomic_fetch_add_explicit(&shared.count, 1, memory_order_relaxed)»;
  if (data == 2) atomic_store(&shared.count, 0);
}
static void receive(void) {
  if («shared.flag→atomic_load_explicit(&shared.flag, memory_order_acquire)») assert(data == 1);
}
)"}});
  EXPECT_THAT(report, HasSubstr("The test never runs 1 of the atomic operations"));
}

TEST_F(Patch, WeakensDefaultOrdersInCpp) {
  shell.write(
      "shared.hpp",
      "#include <atomic>\nstd::atomic<int> flag, uses;\nstd::atomic<int*> last;\nstd::atomic<float> sum;\n");
  expect_patch("test.cpp --weaken", {{"test.cpp", R"(#include "shared.hpp"
#include "two.h"
int data;
static void send() {
  data = 1;
  flag.store(1«→, std::memory_order_release»);
  «++uses→uses.fetch_add(1, std::memory_order_relaxed)»;
  last« = →.store(»&data«→, std::memory_order_relaxed)»;
  sum.fetch_add(1«→, std::memory_order_relaxed»);
}
static void receive() {
  int old = 1;
  if (flag.compare_exchange_strong(old, 2«→, std::memory_order_acquire, std::memory_order_relaxed»)) assert(data == 1);
  if (last«→.load(std::memory_order_relaxed)») uses« += →.fetch_add(»2«→, std::memory_order_relaxed)»;
}
)"}});
}

TEST_F(Patch, MendsRustInTheStyleOfEachModule) {
  expect_patch("main.rs",
               {{"net/mod.rs",
                 "use std::sync::atomic::{AtomicBool, Ordering::Relaxed};\r\npub fn set(f: &AtomicBool) {\r\n"
                 "\t/* é */ f.store(true, «Relaxed→std::sync::atomic::Ordering::Release»)\r\n}\r\n"},
                {"main.rs", R"(mod net;
use std::sync::atomic::{AtomicBool, Ordering};
static FLAG: AtomicBool = AtomicBool::new(false);
static mut DATA: u32 = 0;
fn main() {
    let other = std::thread::spawn(|| unsafe { DATA = 1; net::set(&FLAG) });
    if FLAG.load(Ordering::«Relaxed→Acquire») {
        assert!(unsafe { DATA } == 1);
    }
    other.join().unwrap();
}
)"}});
}

TEST_F(Patch, IsNotMadeIfTheAlgorithmIsAtFault) {
  shell.write("test.c", R"(#include <stdatomic.h>
#include "two.h"
atomic_int flag;
int data;
static void send(void) { data = 1; atomic_store_explicit(&flag, 1, memory_order_relaxed); }
static void receive(void) {
  if (atomic_load_explicit(&flag, memory_order_acquire)) assert(data == 2);
}
)");
  EXPECT_THAT(output_of("fenceline fix test.c -o fix.patch", 1),
              AllOf(HasSubstr("CANNOT BE DONE"), HasSubstr("main fails assert(data == 2) (test.c:7)"),
                    HasSubstr("The fault is in the algorithm"), Not(HasSubstr("+++"))));
  EXPECT_EQ(output_of("ls"), "test.c\ntwo.h\n");
}

TEST_F(Patch, IsUnknownIfThePatchedFilesStillHaveAFinding) {
  // A fence before the macro is not between its two writes.
  shell.write("test.c", R"(#include "two.h"
#define PUBLISH() do { data = 1; __atomic_store_n(&flag, 1, __ATOMIC_RELAXED); } while (0)
int flag, data;
static void send(void) { PUBLISH(); }
static void receive(void) { if (__atomic_load_n(&flag, __ATOMIC_ACQUIRE)) assert(data == 1); }
)");
  EXPECT_THAT(output_of("fenceline fix test.c -o fix.patch", 3),
              HasSubstr("the patched files have a data race"));
  EXPECT_EQ(output_of("ls"), "test.c\ntwo.h\n");
}

TEST_F(Patch, NeedsASource) {
  shell.write("test.ll", "define i32 @main() {\n  ret i32 0\n}\n");
  const Shell::Outcome outcome = shell.run("fenceline fix test.ll");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("give it the source and not the IR"));
}

TEST_F(Patch, NeverOverwritesASource) {
  shell.write("test.c", weak_message);
  const std::string header = shell.read("two.h");
  for (const std::string output : {"test.c", "two.h", "link"}) {
    const Shell::Outcome outcome = shell.run("ln -sf test.c link; fenceline fix test.c -o " + output);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite a source file"));
  }
  EXPECT_EQ(shell.read("test.c"), weak_message);
  EXPECT_EQ(shell.read("two.h"), header);
}

TEST_F(Patch, NorDoesAReport) {
  shell.write("test.c", weak_message);
  for (const std::string output : {"more.ll", "used.h", "used.cuh", "build/compile_commands.json"}) {
    shell.write(output, "kept");
    const Shell::Outcome outcome =
        shell.run("fenceline check test.c --with more.ll -p build --format json -o " + output);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite a source file"));
    EXPECT_EQ(shell.read(output), "kept");
  }
}

}  // namespace
}  // namespace fenceline
