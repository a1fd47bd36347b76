// The kernel's macros, its model, and what the other commands make of them.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include <array>

namespace fenceline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

const Model& kernel() {
  static const Model model = Model::builtin("linux");
  return model;
}

Test parsed(const std::string& text) { return Test::parse(text); }

/// Each thread can name the same locations, and the registers r0 to r2.
Test test_of(const std::vector<std::string>& threads, const std::string& condition = "") {
  std::string text = "C test\n{}\n";
  for (std::size_t i = 0; i < threads.size(); ++i) {
    text += fmt::format(
        "P{}(int *x, int *y, atomic_t *z, spinlock_t *l, spinlock_t *m, struct srcu_struct *s, struct "
        "srcu_struct *t) {{\nint r0, r1, r2; {}\n}}\n",
        i, threads[i]);
  }
  return parsed(text + condition);
}

bool allows(const std::vector<std::string>& threads, const std::string& outcome) {
  const auto test = test_of(threads, fmt::format("exists ({})", outcome));
  const Verdict verdict = check(test, kernel(), {.ask = {"holds"}}).holds.value();
  EXPECT_NE(verdict, Verdict::Unknown) << test.text();
  return verdict == Verdict::Yes;
}

/// The flags that are raised, and "hang".
std::vector<std::string> faults(const std::vector<std::string>& threads) {
  const Result result = check(test_of(threads), kernel());
  EXPECT_FALSE(result.has_unknown());
  EXPECT_EQ(result.assert_fails, Verdict::No);
  std::vector<std::string> found;
  for (const auto& [name, verdict] : result.flags) {
    if (verdict == Verdict::Yes) found.push_back(name);
  }
  if (result.hang == Verdict::Yes) found.emplace_back("hang");
  return found;
}

std::vector<std::string> states_of(const std::string& text) {
  const Result result = check(parsed(text), kernel());
  EXPECT_EQ(result.assert_fails, Verdict::No);
  std::vector<std::string> states;
  states.reserve(result.states.size());
  for (const State& state : result.states) {
    std::string& line = states.emplace_back();
    for (std::size_t i = 0; i < state.size(); ++i) line += (i == 0 ? "" : " ") + result.value_text(state, i);
  }
  return states;
}

/// Store buffering, with `between` in the middle of one thread and a full barrier in the other.
bool orders_store_and_load(const std::string& between) {
  return !allows({"WRITE_ONCE(*x, 1);" + between + "r0 = READ_ONCE(*y);",
                  "WRITE_ONCE(*y, 1); smp_mb(); r0 = READ_ONCE(*x);"},
                 "0:r0=0 /\\ 1:r0=0");
}

/// Load buffering, where `rest` stores 1 to y.
bool orders_load_and_store(const std::string& rest) {
  return !allows({"r0 = READ_ONCE(*x);" + rest, "r0 = smp_load_acquire(y); WRITE_ONCE(*x, 1);"},
                 "0:r0=1 /\\ 1:r0=1");
}

/// Message passing. `send` makes z 1, and `receive` puts it in r0.
bool passes_message(const std::string& send, const std::string& receive) {
  return !allows({"WRITE_ONCE(*x, 1);" + send, receive + "r1 = READ_ONCE(*x);"}, "1:r0=1 /\\ 1:r1=0");
}

TEST(Linux, IsToldFromOtherC) {
  const auto language = [](const std::string& text) { return parsed("C test\n" + text).language(); };
  EXPECT_EQ(language("{ int x; } P0 { WRITE_ONCE(x, 1); }"), Language::Linux);
  EXPECT_EQ(language("{} P0(atomic_t *x) { }"), Language::Linux);
  EXPECT_EQ(language("{} P0(int *x) { atomic_fetch_add(1, x); }"), Language::Linux);
  EXPECT_EQ(language("{} P0(int *x) { atomic_fetch_add(x, 1); }"), Language::C);
  EXPECT_EQ(language("{ int x; } void smp_mb(void) { x = 1; } P0 { smp_mb(); }"), Language::C);
  EXPECT_EQ(language("typedef int atomic_t; { atomic_t x; } P0 { x = 1; }"), Language::C);
  EXPECT_EQ(language("{ atomic_int x; } void unused(void) { smp_mb(); } P0 { x = 1; }"), Language::C);
  EXPECT_EQ(test_of({""}).default_model(), "linux");
  EXPECT_THAT([&] { language("{ atomic_int x; } P0 { x = 1; smp_mb(); }"); },
              ThrowsMessage<Error>(HasSubstr("no C11 atomics")));
  EXPECT_THAT([] { test_of({"atomic_inc_relaxed(z);"}); },
              ThrowsMessage<Error>(HasSubstr("unknown function")));
}

TEST(Linux, InlineAssemblyCanOnlyBeACompilerBarrier) {
  EXPECT_THAT(faults({R"(*x = 1; asm volatile("" ::: "memory"); r0 = READ_ONCE(*x);)"}), IsEmpty());
  EXPECT_THAT([] { test_of({R"(asm volatile("lwsync" ::: "memory");)"}); },
              ThrowsMessage<Error>(HasSubstr("write smp_mb()")));
}

TEST(Linux, TakesOnlyThePlainAccessesOfOtherC) {
  const auto plain = parsed("C test\n{} P0(int *x) { *x = 1; } P1(int *x) { int r0 = *x; }");
  EXPECT_EQ(check(plain, kernel()).flags.at("race"), Verdict::Yes);
  EXPECT_THAT(fix(plain, kernel()).changes, IsEmpty());
  EXPECT_THAT([] { check(parsed("C test\n{ atomic_int x; } P0 { x = 1; }"), kernel()); },
              ThrowsMessage<Error>(HasSubstr("cannot be expressed")));
}

TEST(Linux, AtomicOperationsHaveTheirValues) {
  struct Row {
    int before;
    const char* call;
    /// What it gives, and what it leaves.
    const char* after;
  };
  constexpr auto rows = std::to_array<Row>({
      {6, "@read(&v)", "6 6"},
      {6, "(@set_release(&v, 2), 0)", "0 2"},
      {6, "(@add(3, &v), @inc(&v), 0)", "0 10"},
      {6, "(@sub(3, &v), @dec(&v), 0)", "0 2"},
      {6, "(@and(3, &v), @or(8, &v), @xor(3, &v), @andnot(1, &v), 0)", "0 8"},
      {6, "@fetch_add(3, &v)", "6 9"},
      {6, "@fetch_sub_relaxed(3, &v)", "6 3"},
      {6, "@fetch_inc_acquire(&v)", "6 7"},
      {6, "@fetch_dec_release(&v)", "6 5"},
      {6, "@fetch_and(3, &v)", "6 2"},
      {6, "@fetch_or(3, &v)", "6 7"},
      {6, "@fetch_xor(3, &v)", "6 5"},
      {6, "@fetch_andnot(3, &v)", "6 4"},
      {6, "@add_return(3, &v)", "9 9"},
      {6, "@sub_return(3, &v)", "3 3"},
      {6, "@inc_return(&v)", "7 7"},
      {6, "@dec_return(&v)", "5 5"},
      {6, "@sub_and_test(6, &v)", "1 0"},
      {-1, "@inc_and_test(&v)", "1 0"},
      {6, "@dec_and_test(&v)", "0 5"},
      {6, "@add_negative(-7, &v)", "1 -1"},
      {6, "@add_negative_acquire(-6, &v)", "0 0"},
      {6, "@add_unless(&v, 2, 5)", "1 8"},
      {6, "@add_unless(&v, 2, 6)", "0 6"},
      {6, "@fetch_add_unless(&v, 2, 5)", "6 8"},
      {0, "@inc_not_zero(&v)", "0 0"},
      {0, "@inc_unless_negative(&v)", "1 1"},
      {-1, "@inc_unless_negative(&v)", "0 -1"},
      {0, "@dec_unless_positive(&v)", "1 -1"},
      {1, "@dec_unless_positive(&v)", "0 1"},
      {1, "@dec_if_positive(&v)", "0 0"},
      {0, "@dec_if_positive(&v)", "-1 0"},
      {6, "@xchg(&v, 2)", "6 2"},
      {6, "@cmpxchg(&v, 6, 2)", "6 2"},
      {6, "@cmpxchg_acquire(&v, 5, 2)", "6 6"},
      {0, "@try_cmpxchg(&v, &old, 2)", "1 2"},
      {6, "(@try_cmpxchg_release(&v, &old, 2) ? -1 : old)", "6 6"},
      {6, "@cond_read_acquire(&v, VAL > 5)", "6 6"},
  });
  for (const std::string prefix : {"atomic_", "atomic64_", "atomic_long_"}) {
    for (const Row& row : rows) {
      std::string call = row.call;
      for (std::size_t at = 0; (at = call.find('@')) != std::string::npos;) call.replace(at, 1, prefix);
      const std::string text =
          fmt::format("C test\n{{ {0}t v = {1}; }} P0 {{ {0}t old = 0; long r = {2}; }} locations [0:r; v]",
                      prefix, row.before, call);
      EXPECT_THAT(states_of(text), ElementsAre(row.after)) << text;
    }
  }
}

TEST(Linux, SignedArithmeticWraps) {
  EXPECT_THAT(states_of("C test\n{ atomic_t v = ATOMIC_INIT(2147483647); }\n"
                        "P0(atomic_t *v) { int r = atomic_fetch_inc(v) + 1; } locations [0:r; v]"),
              ElementsAre("-2147483648 -2147483648"));
}

TEST(Linux, ReadsTheLooseTypesOfHerd) {
  EXPECT_THAT(states_of("C test\nA remark, in words\n{ int *y = z; int *x = y; z = 7; int 0:r9 = x; }\n"
                        "P0(int *x) { r0 = READ_ONCE(*r9); int r1 = *r0; r2 = READ_ONCE(*(char *)r1);\n"
                        "  intptr_t r3 = (r2 != r3); continue = 5; }\n"
                        "locations [0:continue; 0:r1; 0:r2; 0:r3; 0:unused] filter (0:r0=y) exists (x=y)"),
              ElementsAre("5 &z 7 1 &y"));
}

TEST(Linux, FullBarriers) {
  for (const char* const between :
       {"smp_mb();", "smp_store_mb(*z, 1);", "synchronize_rcu();", "synchronize_srcu(s);", "xchg(z, 1);",
        "atomic_inc_return(z);", "cmpxchg(z, 0, 1);", "atomic_add_unless(z, 1, 1);",
        "smp_mb__before_atomic(); atomic_inc(z);", "cmpxchg(z, 1, 2); smp_mb__after_atomic();",
        "spin_lock(l); smp_mb__after_spinlock();",
        "spin_lock(l); spin_unlock(l); spin_lock(m); smp_mb__after_unlock_lock();",
        "srcu_read_unlock(s, srcu_read_lock(s)); smp_mb__after_srcu_read_unlock();"})
    EXPECT_TRUE(orders_store_and_load(between)) << between;
  for (const char* const between :
       {"smp_rmb(); smp_wmb(); barrier();", "atomic_inc(z);", "xchg_acquire(z, 1);", "xchg_release(z, 1);",
        "cmpxchg(z, 1, 2);", "atomic_add_unless(z, 1, 0);", "smp_mb__before_atomic();",
        "smp_mb__after_atomic();", "smp_mb__after_spinlock(); spin_lock(l);",
        "spin_lock(l); smp_mb__after_unlock_lock();", "spin_lock(l); spin_unlock(l); spin_lock(m);",
        "rcu_read_lock(); rcu_read_unlock();"})
    EXPECT_FALSE(orders_store_and_load(between)) << between;
}

TEST(Linux, ReleasesAndAcquires) {
  const std::string release = "atomic_set_release(z, 1);";
  const std::string acquire = "r0 = atomic_read_acquire(z);";
  EXPECT_TRUE(passes_message(release, acquire));
  EXPECT_TRUE(passes_message("rcu_assign_pointer(*z, 1);", "r0 = smp_cond_load_acquire(z, VAL);"));
  EXPECT_TRUE(passes_message("atomic_fetch_or_release(1, z);", "r0 = cmpxchg_acquire(z, 1, 2);"));
  EXPECT_FALSE(passes_message("atomic_fetch_or_acquire(1, z);", acquire));
  EXPECT_FALSE(passes_message(release, "r0 = cmpxchg_acquire(z, 5, 2);"));
  EXPECT_FALSE(passes_message(release, "r0 = spin_is_locked(z);"));
  EXPECT_TRUE(passes_message(release, "r0 = atomic_fetch_inc_relaxed(z); smp_rmb();"));
  EXPECT_TRUE(allows({"WRITE_ONCE(*x, 1);" + release, "atomic_inc(z); smp_rmb(); r1 = READ_ONCE(*x);"},
                     "z=2 /\\ 1:r1=0"));
}

TEST(Linux, AControlDependencyEndsWhereTheArmsJoin) {
  EXPECT_TRUE(orders_load_and_store("if (r0) WRITE_ONCE(*y, 1);"));
  EXPECT_TRUE(orders_load_and_store("if (r0) { if (READ_ONCE(*z)) r1 = 1; WRITE_ONCE(*y, 1); }"));
  EXPECT_TRUE(orders_load_and_store("if (!r0) return; WRITE_ONCE(*y, 1);"));
  EXPECT_TRUE(orders_load_and_store("*z = r0; WRITE_ONCE(*y, *z);"));
  EXPECT_FALSE(orders_load_and_store("if (r0) WRITE_ONCE(*z, 1); WRITE_ONCE(*y, 1);"));
  EXPECT_FALSE(orders_load_and_store("if (!READ_ONCE(*z)) { if (r0) r1 = 1; WRITE_ONCE(*y, 1); }"));
}

TEST(Linux, AConditionalCarriesNoAddressDependency) {
  const auto reads_old_value = [](const std::string& address) {
    return allows({"WRITE_ONCE(*x, 1); smp_store_release(y, 1);",
                   "r0 = READ_ONCE(*y); r1 = READ_ONCE(*(" + address + "));"},
                  "1:r0=1 /\\ 1:r1=0");
  };
  EXPECT_TRUE(reads_old_value("r0 ? x : y"));
  EXPECT_FALSE(reads_old_value("x + (r0 - r0)"));
}

TEST(Linux, ASectionDoesNotSpanAGracePeriodOfItsOwnKind) {
  const auto spans = [](const std::string& reader, const std::string& wait) {
    return allows({fmt::format(fmt::runtime(reader), "r0 = READ_ONCE(*x);", "r1 = READ_ONCE(*y);"),
                   "WRITE_ONCE(*y, 1);" + wait + "WRITE_ONCE(*x, 1);"},
                  "0:r0=1 /\\ 0:r1=0");
  };
  const std::string rcu = "synchronize_rcu();";
  const std::string srcu = "r2 = srcu_read_lock(s); {} {} srcu_read_unlock(s, r2);";
  EXPECT_FALSE(spans("rcu_read_lock(); {} {} rcu_read_unlock();", rcu));
  EXPECT_FALSE(spans("rcu_read_lock(); rcu_read_lock(); {1} rcu_read_unlock(); {0} rcu_read_unlock();", rcu));
  EXPECT_TRUE(spans("rcu_read_lock(); {1} rcu_read_unlock(); rcu_read_lock(); {0} rcu_read_unlock();", rcu));
  EXPECT_FALSE(spans(srcu, "synchronize_srcu(s);"));
  EXPECT_TRUE(spans(srcu, "synchronize_srcu(t);"));
  EXPECT_TRUE(spans(srcu, rcu));
  // The loop does nothing but split the section.
  EXPECT_TRUE(allows({"rcu_read_lock(); r1 = READ_ONCE(*y);"
                      "while (!READ_ONCE(*z)) { rcu_read_unlock(); rcu_read_lock(); }"
                      "r0 = READ_ONCE(*x); rcu_read_unlock();",
                      "WRITE_ONCE(*y, 1); synchronize_rcu(); WRITE_ONCE(*x, 1);", "WRITE_ONCE(*z, 1);"},
                     "0:r0=1 /\\ 0:r1=0"));
}

TEST(Linux, RaisesItsFlags) {
  const std::string locked = "spin_lock(l); *x += 1; spin_unlock(l);";
  EXPECT_THAT(faults({locked, "if (spin_trylock(l)) { *x = 5; spin_unlock(l); }"}), IsEmpty());
  EXPECT_THAT(faults({locked, "r0 = READ_ONCE(*x);"}), ElementsAre("race"));
  EXPECT_THAT(faults({"*x = 1; r0 = READ_ONCE(*x);"}), ElementsAre("mixed-accesses"));
  EXPECT_THAT(faults({"*x = 1; barrier(); r0 = READ_ONCE(*x);"}), IsEmpty());
  EXPECT_THAT(faults({"rcu_read_lock();"}), ElementsAre("unmatched-rcu-lock"));
  EXPECT_THAT(faults({"rcu_read_unlock();"}), ElementsAre("unmatched-rcu-unlock"));
  EXPECT_THAT(faults({"srcu_read_lock(s); srcu_read_unlock(s, 0);"}),
              ElementsAre("unmatched-srcu-lock", "unmatched-srcu-unlock"));
  EXPECT_THAT(faults({"r0 = srcu_read_lock(s); srcu_read_unlock(s, r0); srcu_read_unlock(s, r0);"}),
              ElementsAre("multiple-srcu-matches"));
  EXPECT_THAT(faults({"rcu_read_lock(); synchronize_srcu(s); rcu_read_unlock();"}),
              ElementsAre("invalid-sleep"));
  EXPECT_THAT(faults({"srcu_read_unlock(s, srcu_read_lock(s) + 1);"}), ElementsAre("srcu-bad-value-match"));
  EXPECT_THAT(faults({"spin_unlock(l);"}), ElementsAre("unmatched-unlock"));
  EXPECT_THAT(faults({locked, "r0 = READ_ONCE(*l);"}), ElementsAre("mixed-lock-accesses"));
  const std::string polls =
      "do { rcu_read_lock(); spin_lock(l); r0 = *x; spin_unlock(l); rcu_read_unlock(); } while (!r0);";
  EXPECT_THAT(faults({locked, polls}), ElementsAre("hang"));
  // A thread that is still waiting in a section has not left it unmatched.
  EXPECT_THAT(faults({"rcu_read_lock();" + locked + "rcu_read_unlock();", locked + "synchronize_rcu();"}),
              IsEmpty());
}

TEST(Linux, ReportsDeadlocks) {
  const auto nested = [](const char* outer, const char* inner) {
    return fmt::format("spin_lock({0}); spin_lock({1}); spin_unlock({1}); spin_unlock({0});", outer, inner);
  };
  const auto in_srcu = [](const char* domain, const char* code) {
    return fmt::format("r0 = srcu_read_lock({0}); {1} srcu_read_unlock({0}, r0);", domain, code);
  };
  const std::string waiter = "rcu_read_lock(); while (!READ_ONCE(*x)) cpu_relax(); rcu_read_unlock();";
  EXPECT_THAT(faults({nested("l", "m"), nested("l", "m")}), IsEmpty());
  EXPECT_THAT(faults({nested("l", "m"), nested("m", "l")}), ElementsAre("hang"));
  EXPECT_THAT(faults({"rcu_read_lock(); synchronize_rcu(); rcu_read_unlock();"}), ElementsAre("hang"));
  EXPECT_THAT(faults({waiter, "synchronize_rcu(); WRITE_ONCE(*x, 1);"}), ElementsAre("hang"));
  EXPECT_THAT(faults({waiter, "WRITE_ONCE(*x, 1); synchronize_rcu();"}), IsEmpty());
  EXPECT_THAT(faults({"rcu_read_lock(); if (READ_ONCE(*x)) rcu_read_unlock();", "synchronize_rcu();"}),
              ElementsAre("unmatched-rcu-lock", "hang"));
  EXPECT_THAT(faults({waiter, "synchronize_srcu(s); WRITE_ONCE(*x, 1);"}), IsEmpty());
  EXPECT_THAT(faults({in_srcu("s", "synchronize_srcu(t);"), in_srcu("t", "")}), IsEmpty());
  EXPECT_THAT(faults({in_srcu("s", "synchronize_srcu(t);"), in_srcu("t", "synchronize_srcu(s);")}),
              ElementsAre("hang"));
  EXPECT_FALSE(allows({"rcu_read_lock(); synchronize_rcu(); rcu_read_unlock();"}, "x=0"));
}

TEST(Linux, FixWritesTheKernelsMacros) {
  const std::string claim = "~exists (1:r0=1 /\\ 1:r1=0)";
  const auto text_of = [&](const std::string& send, const std::string& receive) {
    return test_of({"WRITE_ONCE(*x, 1); " + send, receive + " r1 = READ_ONCE(*x);"}, claim).text();
  };
  const auto fixed = [](const std::string& text) { return fix(parsed(text), kernel()).text; };
  const auto weakened = [](const std::string& text) { return weaken(parsed(text), kernel()).text; };
  EXPECT_EQ(fixed(text_of("WRITE_ONCE(*y, 1);", "r0 = READ_ONCE(y[0]);")),
            text_of("smp_store_release(y, 1);", "r0 = smp_load_acquire(&y[0]);"));
  EXPECT_EQ(fixed(text_of("atomic_set(z, 1);", "r0 = atomic_fetch_add_relaxed(1, z);")),
            text_of("atomic_set_release(z, 1);", "r0 = atomic_fetch_add_acquire(1, z);"));
  EXPECT_EQ(fixed(text_of("atomic_inc(z);", "r0 = rcu_dereference(*z);")),
            text_of("smp_wmb(); atomic_inc(z);", "r0 = rcu_dereference(*z); smp_rmb();"));
  EXPECT_EQ(weakened(text_of("xchg(y, 1);", "r0 = READ_ONCE(*y); smp_mb(); r2 = smp_load_acquire(z + 0);")),
            text_of("xchg_release(y, 1);", "r0 = READ_ONCE(*y); smp_rmb(); r2 = READ_ONCE(*(z + 0));"));
}

}  // namespace
}  // namespace fenceline
