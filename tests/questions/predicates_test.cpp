// Each question is a predicate on an execution. Here one execution is put to questions that differ in one
// point, or is changed in one point, with no engine to lean on.

#include <gtest/gtest.h>

#include "questions/witnesses.hpp"

namespace fenceline::questions {
namespace {

using EventKind = Execution::Event::Kind;

const char* const block_waits_for_block = R"(CUDA wait
{ cuda::atomic<int> flag; }
kernel<<<2, 1>>> {
  if (blockIdx.x == 1) flag.store(1);
  else while (!flag.load());
})";

TEST(Predicates, AHangDependsOnWhatTheSchedulerPromises) {
  Witnesses test(block_waits_for_block, "ptx");
  Execution hang = test.of(Hangs{{Scheduler::Obe}});
  ASSERT_EQ(hang.threads[1].fate, Fate::Preempted);
  const auto schedulers_that_allow = [&] {
    std::string names;
    for (std::size_t i = 0; i < scheduler_names.size(); ++i) {
      if (test.answers(Hangs{{static_cast<Scheduler>(i)}}, hang))
        names += std::string(scheduler_names[i]) + " ";
    }
    return names;
  };
  EXPECT_EQ(schedulers_that_allow(), "obe hsa hsa-obe lobe unfair ");
  hang.threads[1].has_started = true;
  EXPECT_EQ(schedulers_that_allow(), "hsa unfair ");
}

TEST(Predicates, AWaitIsNoHangUnlessItSeesTheLastWrite) {
  Witnesses test("C++ overwritten\n{ std::atomic<int> x; }\nP0 { x = 1; x = 0; }\nP1 { while (x != 1); }",
                 "sc");
  const Execution hang = test.of(Hangs());
  ASSERT_TRUE(test.answers(Hangs(), hang));

  Execution stale = hang;
  stale.events[nth_event(hang, 1, EventKind::Read)].source = hang.events.size() - 1;
  EXPECT_FALSE(test.answers(Hangs(), stale));
  Execution spurious = hang;
  spurious.events[nth_event(hang, 1, EventKind::Read)].fails_spuriously = true;
  EXPECT_FALSE(test.answers(Hangs(), spurious));
  Execution cut_short = hang;
  cut_short.threads[0].fate = Fate::Bound;
  EXPECT_FALSE(test.answers(Hangs(), cut_short));
}

TEST(Predicates, ASleeperHangsOnlyIfNoNotificationMustWakeIt) {
  Witnesses test(
      "C++ wrong-address\n{ std::atomic<int> x, y; }\nP0 { x = 1; y.notify_all(); }\nP1 { x.wait(0); }",
      "cpp20");
  Execution hang = test.of(Hangs());
  ASSERT_EQ(hang.threads[1].fate, Fate::Asleep);
  ASSERT_EQ(hang.actions[0].kind, Execution::Action::Kind::Notify);
  hang.actions[0].address = hang.events[nth_event(hang, 0, EventKind::Write)].address;
  EXPECT_FALSE(test.answers(Hangs(), hang));
}

TEST(Predicates, AReorderingDependsOnWhatTheModelOrders) {
  Witnesses test(R"(C++ unlock-then-lock
    { std::atomic<bool> a, b; }
    void lock(std::atomic<bool>& m) { while (m.exchange(true, std::memory_order_acquire)); }
    void unlock(std::atomic<bool>& m) { m.store(false, std::memory_order_release); }
    P0 { lock(a); unlock(a); lock(b); unlock(b); }
    P1 { lock(b); unlock(b); lock(a); unlock(a); })",
                 "cpp20");
  const Execution reordered = test.of(Reorders());
  EXPECT_TRUE(test.answers(Reorders{.needs_lock = true}, reordered));
  EXPECT_FALSE(test.answers(Reorders(), reordered, Model::builtin("sc")));
  EXPECT_FALSE(test.answers(Hangs(), reordered));
}

TEST(Predicates, AHandshakeReleasesNoLock) {
  Witnesses test(R"(C++ handshake
    { std::atomic<int> a, b; }
    P0 { a.store(1, std::memory_order_release); while (!b.load(std::memory_order_acquire)); }
    P1 { b.store(1, std::memory_order_release); while (!a.load(std::memory_order_acquire)); })",
                 "cpp20");
  EXPECT_FALSE(test.answers(Reorders{.needs_lock = true}, test.of(Reorders())));
}

TEST(Predicates, AFilterSaysWhichFaultsCount) {
  Witnesses test("C++ faults\n{ int x; }\nP0 { x = 1; }\nP1 { assert(x == 2); }", "cpp20");
  const Execution faulty = test.of(FailsAssertion());
  const auto only_in = [](std::size_t thread) -> FaultFilter {
    return [=](std::span<const FaultSite> sites) {
      return std::ranges::count(sites, ThreadId(thread), &FaultSite::thread) == std::ssize(sites);
    };
  };
  EXPECT_TRUE(test.answers(FailsAssertion{only_in(1)}, faulty));
  EXPECT_FALSE(test.answers(FailsAssertion{only_in(0)}, faulty));
  EXPECT_TRUE(test.answers(RaisesFlag{"race"}, faulty));
  EXPECT_FALSE(test.answers(RaisesFlag{"race", only_in(0)}, faulty));
  EXPECT_EQ(test.context.ask(FailsAssertion{only_in(0)}), Verdict::No);
}

TEST(Predicates, APrefixNarrowsTheSearch) {
  Witnesses test("C++ prefix\n{ std::atomic<int> x; }\nP0 { x = 1; }\nP1 { assert(x == 0); }", "cpp20");
  const auto fails_after = [&](Value first_read) {
    const checks::Context narrowed(test.test.program(), test.model.compiled(), test.options, test.engines,
                                   Prefix{{{}, {first_read}}});
    return narrowed.ask(FailsAssertion());
  };
  EXPECT_EQ(fails_after(0), Verdict::No);
  EXPECT_EQ(fails_after(1), Verdict::Yes);

  const checks::Context narrowed(test.test.program(), test.model.compiled(), test.options, test.engines,
                                 Prefix{{{}, {0}}});
  Inquiry count(narrowed.task);
  count.ask_for_count();
  narrowed.engine->answer(count);
  EXPECT_EQ(count.count().value().all, 1U);
  EXPECT_THROW(SecondCheck(narrowed.task).confirm(FailsAssertion(), test.of(FailsAssertion())),
               InternalError);
  EXPECT_EQ(values_read(test.of(FailsAssertion())), (ValuesRead{{}, {1}}));
}

}  // namespace
}  // namespace fenceline::questions
