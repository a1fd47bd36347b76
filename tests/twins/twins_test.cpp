// The same random threads, as a litmus test and as a C program, must get the same answers. The program keeps
// its variables anywhere, counts the rounds of its loops, and takes a real mutex.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <unistd.h>
#include <fenceline/fenceline.hpp>

#include <fstream>

#include "random/dice.hpp"

namespace fenceline::random {
namespace {

class Threads {
 public:
  explicit Threads(Dice& dice) : dice_(dice), bodies_(2 + dice.below(2)) {
    for (std::size_t thread = 0; thread < bodies_.size(); ++thread) {
      std::string& body = bodies_[thread] = "int r = 0; int s = 0; int e = 0;\n";
      for (int left = 2 + dice.below(bodies_.size() == 2 ? 3 : 2); left > 0; --left)
        body += statement(true) + "\n";
      body += fmt::format("out{} = 8 * r + s;\n", thread);
      outputs_.push_back(fmt::format("out{}", thread));
    }
  }

  [[nodiscard]] std::string litmus() const {
    std::string text = fmt::format(R"(C twin
#define PAUSE
{{ atomic_int x; atomic_int y; atomic_int z; atomic_int m; int d; int f; int {}; }}
void lock() {{
  int free = 0;
  while (!atomic_compare_exchange_strong_explicit(&m, &free, 1, memory_order_acquire, memory_order_relaxed)) free = 0;
}}
void unlock() {{ atomic_store_explicit(&m, 0, memory_order_release); }}
)",
                                   fmt::join(outputs_, "; int "));
    for (std::size_t thread = 0; thread < bodies_.size(); ++thread)
      text += fmt::format("P{} {{\n{}}}\n", thread, bodies_[thread]);
    return text + fmt::format("locations [{}]\n", fmt::join(outputs_, "; "));
  }

  /// An assertion fails if it ends in none of the states, and there is a memory error if it ends in `chosen`.
  [[nodiscard]] std::string program(const std::vector<State>& states, const State& chosen) {
    const std::string pause =
        dice_.pick({"", "++rounds;", "if (++rounds > 3) sched_yield();", "back_off(&backoff);"});
    const std::string storage = dice_.pick({"&global", "calloc(1, sizeof global)", "&local"});
    std::string text = fmt::format(R"(#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
struct shared {{ atomic_int x, y, z; int d, f; pthread_mutex_t m; }} global;
int {};
static void back_off(int* limit) {{
  for (int i = 0; i < *limit; ++i) sched_yield();
  if (*limit < 4) ++*limit;
}}
#define PAUSE {}
#define lock() pthread_mutex_lock(&all->m)
#define unlock() pthread_mutex_unlock(&all->m)
)",
                                   fmt::join(outputs_, ", "), pause);
    for (const char name : std::string_view("xyzdf")) text += fmt::format("#define {0} all->{0}\n", name);
    std::string starts;
    std::string joins;
    for (std::size_t thread = 0; thread < bodies_.size(); ++thread) {
      text += fmt::format(
          "void* run{}(void* given) {{\nstruct shared* all = given; int rounds = 0, backoff = 0;\n{}return "
          "0;\n}}\n",
          thread, bodies_[thread]);
      starts += fmt::format("pthread_t t{0}; pthread_create(&t{0}, 0, run{0}, all);\n", thread);
      joins += fmt::format("pthread_join(t{}, 0);\n", thread);
    }
    std::string is_known = "0";
    for (const State& state : states) is_known += " || " + is_in(state);
    return text + fmt::format(
                      "int main() {{\nstruct shared local = {{0}}, *all = {};\n{}{}assert({});\nif ({}) "
                      "*(volatile int*)0 = 1;\n}}\n",
                      storage, starts, joins, is_known, is_in(chosen));
  }

 private:
  [[nodiscard]] std::string is_in(const State& state) const {
    std::string test = state.empty() ? "0" : "1";
    for (std::size_t i = 0; i < state.size(); ++i) test += fmt::format(" && {} == {}", outputs_[i], state[i]);
    return test;
  }

  std::string order(std::initializer_list<std::string> stronger) {
    return "memory_order_" + (dice_.one_in(2) ? "relaxed" : dice_.pick(stronger));
  }
  std::string atomic() { return dice_.pick({"&x", "&x", "&y", "&y", "&z"}); }
  std::string local() { return dice_.pick({"r", "s"}); }
  std::string value() { return dice_.pick({"1", "1", "2", "0", "r"}); }
  std::string load(const std::string& from) {
    return fmt::format("atomic_load_explicit({}, {})", from, order({"acquire", "acquire", "seq_cst"}));
  }
  std::string any_order() { return order({"acquire", "release", "acq_rel", "seq_cst"}); }

  std::string statement(bool may_nest) {
    const std::string at = atomic();
    const std::string target = local();
    switch (dice_.below(may_nest ? 17 : 10)) {
      case 0:
      case 1:
        return target + " = " + load(at) + ";";
      case 2:
      case 3:
      case 4: {
        const std::string stored = value();
        return fmt::format("atomic_store_explicit({}, {}, {});", at, stored,
                           order({"release", "release", "seq_cst"}));
      }
      case 5: {
        const std::string update = dice_.pick({"fetch_add", "exchange"});
        return fmt::format("{} = atomic_{}_explicit({}, 1, {});", target, update, at, any_order());
      }
      case 6:
        return fmt::format("atomic_thread_fence(memory_order_{});",
                           dice_.pick({"acquire", "release", "seq_cst"}));
      case 7:
        return dice_.pick({"d = 1;", "d = 2;", "f = 1;"});
      case 8:
        return target + dice_.pick({" = d;", " = f;"});
      case 9: {
        const std::string strength = dice_.pick({"strong", "weak"});
        return fmt::format(
            "e = 0; {} = atomic_compare_exchange_{}_explicit({}, &e, 1, {}, memory_order_relaxed);", target,
            strength, at, any_order());
      }
      default:
        return compound(at, target);
    }
  }

  std::string compound(const std::string& at, const std::string& target) {
    const std::string inner = statement(false);
    const std::string first = load(at);
    const std::string second = load(atomic());
    switch (dice_.below(11)) {
      case 0:
      case 1:
        return fmt::format("if ({} == {}) {{ {} }}", target, dice_.below(2), inner);
      case 2:
        return fmt::format("while ({} == 0) {{ PAUSE; }}", first);
      case 3:
        return fmt::format("while ({} == 0 && {} != 1) {{ PAUSE; }}", first, second);
      case 4:
        return fmt::format("while ({} == 0) {{ {} = d; PAUSE; }}", first, target);
      case 5:
        return fmt::format(
            "for (int i = 0; i < 4; i++) {{ if ({} != 0) {{ {} }} }}", first,
            dice_.pick({"r = 1; break;", "r = i; break;", "s++;", "if (i > 2) r = 1; break;"}));
      case 6:
        return fmt::format(
            "e = {}; while (!atomic_compare_exchange_weak_explicit({}, &e, e + 1, {}, memory_order_relaxed)) "
            "{{ PAUSE; }}",
            first, at, any_order());
      case 7:
        return fmt::format("do {{ lock(); {0} = f; unlock(); PAUSE; }} while ({0} == 0);", target);
      case 8: {
        const std::string guard = order({"release", "seq_cst"});
        return fmt::format(
            "do {{ atomic_store_explicit(&z, 1, {0}); {1} = {2}; atomic_store_explicit(&z, 0, {0}); PAUSE; "
            "}} while ({1} == 0);",
            guard, target, first);
      }
      case 9:
        return fmt::format(
            "for (int i = 0; i < 6; i++) {{ e = 0; if (i > 3) e = 1; if ({} != 0) {{ r = e; break; }} }}",
            first);
      default:
        return fmt::format("lock(); {} {} unlock();", inner, dice_.pick({"", "f = 1;"}));
    }
  }

  Dice& dice_;
  std::vector<std::string> bodies_;
  std::vector<std::string> outputs_;
};

void expect_twins_to_agree(unsigned rounds, std::initializer_list<std::string> models) {
  const std::filesystem::path file =
      std::filesystem::path(testing::TempDir()) / fmt::format("twin-{}.c", getpid());
  const Seeds seeds(rounds);
  unsigned decided = 0;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Dice dice(seed);
    Threads threads(dice);
    const Model model = Model::builtin(dice.pick(models));
    const Result expected =
        check(fenceline::Test::parse(threads.litmus()), model, {.ask = {"states", "race", "hang"}});
    if (!expected.states_complete) continue;
    const State chosen =
        expected.states.empty() ? State() : expected.states[dice.below(expected.states.size())];
    const std::string program = threads.program(expected.states, chosen);
    std::ofstream(file) << program;
    const Result found =
        check(fenceline::Test::load(file), model, {.ask = {"race", "hang", "assert_fails", "memory_error"}});
    const auto expect_alike = [&](std::string_view question, std::optional<Verdict> own,
                                  std::optional<Verdict> other) {
      if (own == Verdict::Unknown || other == Verdict::Unknown) return;
      EXPECT_EQ(own, other) << question << " under " << expected.model << ", seed " << seed << '\n'
                            << program;
    };
    expect_alike("race", found.race(), expected.race());
    expect_alike("hang", found.hang, expected.hang);
    expect_alike("another state", found.assert_fails, Verdict::No);
    expect_alike("the chosen state", found.memory_error, chosen.empty() ? Verdict::No : Verdict::Yes);
    decided += static_cast<unsigned>(!found.has_unknown());
  }
  std::filesystem::remove(file);
  EXPECT_GE(decided, seeds.count() * 3 / 4);
}

TEST(Twins, AProgramGetsTheAnswersOfItsLitmusTest) {
  expect_twins_to_agree(60, {"rc11", "rc11", "cpp20", "sc", "tso"});
}

TEST(Twins, SoItDoesOnACpu) { expect_twins_to_agree(30, {"x86", "arm", "riscv", "power"}); }

}  // namespace
}  // namespace fenceline::random
