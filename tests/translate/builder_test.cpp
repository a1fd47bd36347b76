#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

namespace fenceline::build {
namespace {

Result checked(const TestBuilder& builder) {
  const fenceline::Test test = builder.build();
  return check(test, Model::builtin(test.default_model()));
}

TEST(Builder, GivesTheSameStatesInEachLanguage) {
  for (TestBuilder test :
       {TestBuilder("t"), TestBuilder("t", Language::Ptx), TestBuilder("t", Language::Vulkan)}) {
    const Location data = test.location("data");
    const Location flag = test.location("flag");
    ThreadBuilder writer = test.thread();
    ThreadBuilder reader = test.thread();
    writer.store(data, 6, Order::Plain);
    writer.fence(Order::Release);
    test.observe(writer.update("old", Update::Add, flag, 2, Order::Relaxed));
    reader.repeat_until(
        [&] { return reader.compare_exchange("won", flag, 2, 3, Order::Acquire, Order::Relaxed) == 2; });
    const Term seen = reader.load("seen", data, Order::Plain);
    const Term sum = reader.local("sum", 0);
    reader.if_then(
        seen > 5 && seen % 2 == 0, [&] { reader.assign(sum, seen * 7); }, [&] { reader.assign(sum, -1); });
    reader.assert_that(sum != 0 || seen / sum == 1);
    test.forall(sum == 42 && flag == 3);
    const Result result = checked(test);
    EXPECT_EQ(result.variables.at(0).name, "0:old");
    EXPECT_EQ(result.states, (std::vector<State>{{0, 42, 3}}));
    EXPECT_FALSE(result.has_violation() || result.has_unknown()) << test.build().text();
  }
}

TEST(Builder, HasPtxProxies) {
  for (const bool fenced : {false, true}) {
    TestBuilder test("t", Language::Ptx);
    const Location x = test.location("x");
    const Location y = test.alias("y", x);
    ThreadBuilder thread = test.thread();
    thread.write("st.weak", x, 1);
    if (fenced) thread.run("fence.proxy.alias");
    test.forall(thread.read("seen", "ld.weak", y) == 1);
    EXPECT_EQ(checked(test).holds, fenced ? Verdict::Yes : Verdict::No);
  }
}

TEST(Builder, HasVulkanSubgroupsAndStorageClasses) {
  for (const unsigned subgroup : {0, 1}) {
    TestBuilder test("t", Language::Vulkan);
    const Location x = test.location("x");
    test.thread(0, 0, 0).write("st.atom.sg.sc1", x, 1);
    test.thread(0, 0, subgroup).read("rmw.sg.sc1.cas", x, {0, 2});
    EXPECT_EQ(checked(test).race(), subgroup == 0 ? Verdict::No : Verdict::Yes);
  }
}

TEST(Builder, RefusesMisuseOfInstructions) {
  EXPECT_THROW(TestBuilder("t").thread().run("fence.sc.gpu"), Error);
  TestBuilder test("t", Language::Ptx);
  const Location x = test.location("x");
  ThreadBuilder thread = test.thread();
  EXPECT_THROW(thread.run("exit | exit"), Error);
  EXPECT_THROW(thread.load("x", x, Order::Relaxed), Error);
  EXPECT_THROW(thread.load(x, Order::Release), Error);
  thread.read("ld.release.gpu", x);
  EXPECT_THROW(static_cast<void>(test.build()), Error);
}

}  // namespace
}  // namespace fenceline::build
