#include <fenceline/builder.hpp>

#include "parse/helpers.hpp"

namespace fenceline::build {
namespace {

Result checked(const TestBuilder& builder) {
  const Test test = builder.build();
  return check(test, Model::builtin(test.default_model()));
}

/// Two threads, in blocks of their own, that count under a lock.
TestBuilder counting(Order acquire, Scope scope) {
  TestBuilder test("lock");
  const Location lock = test.location("lock");
  const Location count = test.location("count", 5);
  for (int i = 0; i < 2; ++i) {
    ThreadBuilder thread = test.thread();
    thread.repeat_until([&] { return !thread.compare_exchange(lock, 0, 1, acquire, Order::Relaxed, scope); });
    thread.store(count, thread.load(count, Order::Plain) + 1, Order::Plain);
    thread.fence(Order::Release, scope);
    thread.store(lock, 0, Order::Relaxed, scope);
  }
  test.forall(count == 7);
  return test;
}

TEST(Builder, MessagePassing) {
  TestBuilder test("MP");
  const Location data = test.location("data");
  const Location flag = test.location("flag");
  ThreadBuilder writer = test.thread();
  ThreadBuilder reader = test.thread();
  writer.store(data, 1, Order::Relaxed);
  writer.store(flag, 1, Order::Release);
  const Term seen = reader.load(flag, Order::Acquire);
  const Term value = reader.load(data, Order::Relaxed);
  test.never(seen == 1 && value == 0);

  EXPECT_EQ(test.build().name(), "MP");
  EXPECT_EQ(checked(test).holds, Verdict::Yes);
  EXPECT_EQ(checked(test).variables.at(1).name, value.name());
  EXPECT_EQ(states_of(test.build()), "1:r0=0 1:r1=0; 1:r0=0 1:r1=1; 1:r0=1 1:r1=1");
  test.filter(seen == 1);
  test.exists(value == 0);
  EXPECT_EQ(states_of(test.build()), "1:r1=1");
}

TEST(Builder, OrdersAndScopesCount) {
  for (const Scope scope : {Scope::System, Scope::Device}) {
    const Result result = checked(counting(Order::Acquire, scope));
    EXPECT_FALSE(result.has_violation());
    EXPECT_FALSE(result.has_unknown());
  }
  EXPECT_EQ(checked(counting(Order::Relaxed, Scope::System)).race(), Verdict::Yes);
  EXPECT_EQ(checked(counting(Order::Acquire, Scope::Block)).race(), Verdict::Yes);
}

TEST(Builder, BranchesUpdatesAndArithmetic) {
  TestBuilder test("arithmetic");
  const Location x = test.location("x", 6);
  ThreadBuilder thread = test.thread();
  const Term old = thread.update(Update::Subtract, x, -1, Order::AcqRel);
  const Term result = thread.local(0);
  thread.if_then(
      old < 6, [&] { thread.assign(result, 1); }, [&] { thread.assign(result, (old - 2) * (old ^ 5)); });
  test.observe(result);
  test.observe(x);
  EXPECT_EQ(states_of(test.build()), "0:r1=12 x=7");
  thread.assert_that(result != 12);
  EXPECT_EQ(checked(test).assert_fails, Verdict::Yes);
}

TEST(Builder, ABarrierOrdersItsOwnBlock) {
  for (const unsigned block : {0U, 1U}) {
    TestBuilder test("barrier");
    const Location x = test.location("x");
    ThreadBuilder writer = test.thread(0);
    ThreadBuilder reader = test.thread(block);
    writer.store(x, 1, Order::Plain);
    writer.barrier();
    reader.barrier();
    test.forall(reader.load(x, Order::Plain) == 1);
    EXPECT_EQ(checked(test).holds, block == 0 ? Verdict::Yes : Verdict::No);
  }
}

TEST(Builder, ACopyIsATestOfItsOwn) {
  TestBuilder original("copied");
  const Location x = original.location("x");
  ThreadBuilder thread = original.thread();
  const Term before = thread.load(x, Order::Relaxed);
  original.observe(x);

  TestBuilder copy = original;
  const Term only_in_copy = copy.thread_at(0).local(before + 2);
  copy.thread_at(0).store(x, only_in_copy, Order::Relaxed);
  thread.store(x, thread.local(1), Order::Relaxed);
  EXPECT_EQ(states_of(original.build()), "x=1");
  EXPECT_EQ(states_of(copy.build()), "x=2");
  EXPECT_THROW(original.observe(only_in_copy), Error);
  EXPECT_THROW(copy.thread_at(1), Error);
  copy = original;
  copy.thread().store(x, 3, Order::Relaxed);
  EXPECT_EQ(states_of(original.build()), "x=1");
  EXPECT_EQ(states_of(copy.build()), "x=1; x=3");
}

TEST(Builder, ANamedRegisterKeepsItsNameWhenItsLoadMoves) {
  for (const bool swapped : {false, true}) {
    TestBuilder test("named");
    const Location x = test.location("x", 1);
    const Location y = test.location("y", 2);
    ThreadBuilder thread = test.thread();
    if (swapped) test.observe(thread.local("b", thread.load(y, Order::Relaxed)));
    test.observe(thread.local("a", thread.load(x, Order::Relaxed)));
    if (!swapped) test.observe(thread.local("b", thread.load(y, Order::Relaxed)));
    EXPECT_EQ(states_of(test.build()), "0:a=1 0:b=2");
    for (const char* const name : {"a", "x", "r7", "a b"}) EXPECT_THROW(thread.local(name, 0), Error) << name;
    EXPECT_THROW(test.location("a"), Error);
  }
}

TEST(Builder, RefusesMisuse) {
  TestBuilder test("misuse");
  const Location x = test.location("x");
  const Location foreign = TestBuilder("other").location("x");
  ThreadBuilder first = test.thread();
  ThreadBuilder second = test.thread();
  const Term value = first.load(x, Order::Relaxed);

  EXPECT_THROW(TestBuilder("two\nlines"), Error);
  for (const char* const name : {"x", "r1", "", "1a", "a; int b"})
    EXPECT_THROW(test.location(name), Error) << name;
  EXPECT_THROW(second.store(x, value, Order::Relaxed), Error);
  EXPECT_THROW(first.store(x, x + 1, Order::Relaxed), Error);
  EXPECT_THROW(first.load(foreign, Order::Relaxed), Error);
  EXPECT_THROW(first.load(x, Order::Plain, Scope::Block), Error);
  EXPECT_THROW(first.fence(Order::Plain), Error);
  EXPECT_THROW(first.assign(value + 1, 0), Error);
  EXPECT_THROW(test.exists(foreign == 1), Error);
  EXPECT_THROW(test.observe(x + 1), Error);
  EXPECT_NO_THROW(checked(test));
  first.load(x, Order::Release);
  EXPECT_THROW(checked(test), Error);
}

}  // namespace
}  // namespace fenceline::build
