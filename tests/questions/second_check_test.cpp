// Each test plays a faulty engine: it takes a true execution, spoils one thing, and hands it in.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "questions/witnesses.hpp"

namespace fenceline::questions {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Kind = Execution::Event::Kind;

const char* const message_passing = R"(C++ mp
{ std::atomic<int> x, y; }
P0 { x.store(1, std::memory_order_relaxed); y.store(1, std::memory_order_release); }
P1 { int r0 = y.load(std::memory_order_acquire); int r1 = x.load(std::memory_order_relaxed); }
exists (1:r0=1 /\ 1:r1=1))";

const char* const two_stores = R"(C++ two-stores
{ std::atomic<int> x; }
P0 { x = 1; }
P1 { x = 2; }
exists (x=2))";

constexpr Ends outcome{.proposition = true};

/// Expects the execution to be turned down, both as a witness and as a listed state.
void expect_refused(Witnesses& test, const Execution& execution, const std::string& reason) {
  Inquiry inquiry(test.context.task);
  Asked& asked = inquiry.ask(Ends());
  bool was_listed = false;
  inquiry.ask_for_states([&](const Execution&) { return was_listed = true; });
  EXPECT_THAT([&] { inquiry.answer_yes(asked, execution); }, ThrowsMessage<InternalError>(HasSubstr(reason)));
  EXPECT_THAT([&] { inquiry.add_state(execution); }, ThrowsMessage<InternalError>(HasSubstr(reason)));
  EXPECT_EQ(asked.verdict(), Verdict::Unknown);
  EXPECT_FALSE(was_listed);
}

TEST(SecondCheck, AcceptsATrueWitness) {
  Witnesses test(message_passing, "cpp20");
  Inquiry inquiry(test.context.task);
  Asked& asked = inquiry.ask(outcome);
  inquiry.answer_yes(asked, test.of(outcome));
  EXPECT_EQ(asked.verdict(), Verdict::Yes);
}

TEST(SecondCheck, RefusesAWitnessOfAnotherQuestion) {
  Witnesses test(message_passing, "cpp20");
  const Execution execution = test.of(outcome);
  for (const Question& other :
       std::vector<Question>{Ends{.proposition = false}, Ends{.races = true}, RaisesFlag{"race"},
                             FailsAssertion(), Hangs(), Reorders(), Blocks()}) {
    Inquiry inquiry(test.context.task);
    EXPECT_THAT([&] { inquiry.answer_yes(inquiry.ask(other), execution); },
                ThrowsMessage<InternalError>(HasSubstr("no answer to '" + name_of(other))));
  }
}

TEST(SecondCheck, RefusesWhatTheModelForbids) {
  Witnesses test(message_passing, "cpp20");
  Execution stale = test.of(outcome);
  Execution::Event& read = stale.events[nth_event(stale, 1, Kind::Read, 1)];
  for (std::size_t id = 0; id < stale.events.size(); ++id) {
    if (!stale.events[id].thread && stale.events[id].address == read.address) read.source = id;
  }
  read.value = 0;
  expect_refused(test, stale, "the model does not allow it");
}

TEST(SecondCheck, RefusesAReadThatDiffersFromItsSource) {
  Witnesses test(message_passing, "cpp20");
  const Execution right = test.of(outcome);
  const std::size_t read = nth_event(right, 1, Kind::Read);

  Execution other_value = right;
  other_value.events[read].value = 7;
  expect_refused(test, other_value, "a read differs from its source");
  Execution other_location = right;
  other_location.events[read].source = nth_event(right, 0, Kind::Write);
  expect_refused(test, other_location, "a read differs from its source");
  Execution no_source = right;
  no_source.events[read].source.reset();
  expect_refused(test, no_source, "a read differs from its source");
}

TEST(SecondCheck, RefusesCoherenceThatIsNoOrder) {
  Witnesses test(two_stores, "cpp20");
  const Execution right = test.of(outcome);
  const std::size_t first = nth_event(right, 0, Kind::Write);
  const std::size_t second = nth_event(right, 1, Kind::Write);

  Execution partial = right;
  partial.coherence.remove(first, second);
  expect_refused(test, partial, "coherence is not an order");
  Execution cyclic = right;
  cyclic.coherence.add(second, first);
  expect_refused(test, cyclic, "coherence is not an order");
}

TEST(SecondCheck, RefusesAFinalValueThatWasOverwritten) {
  Witnesses test(two_stores, "cpp20");
  Execution execution = test.of(outcome);
  execution.observed = {1};
  expect_refused(test, execution, "a final value is not that of a last write");
}

TEST(SecondCheck, RefusesFencesWithNoOrder) {
  Witnesses test(
      "C++ fences\n{ std::atomic<int> x; }\n"
      "threads(2) { x = 1; std::atomic_thread_fence(std::memory_order_seq_cst); }\nexists (x=1)",
      "ptx");
  Execution execution = test.of(outcome);
  ASSERT_FALSE(execution.fence_order.empty());
  execution.fence_order.reset(execution.events.size());
  expect_refused(test, execution, "the seq_cst fences have no order");
}

// An evaluator keeps what it can from one execution to the next, and must not keep more.
TEST(SecondCheck, EarlierExecutionsLeaveNoTrace) {
  const std::string text = R"(C++ branches
    { std::atomic<int> x, y; int cells[2]; }
    P0 { x = 1; if (y.fetch_add(1)) cells[x.load(std::memory_order_relaxed) & 1] = 1; }
    P1 { int one = 1; if (!x.compare_exchange_strong(one, 2)) y.store(2, std::memory_order_release); }
    P2 { y.store(3, std::memory_order_relaxed); std::atomic_thread_fence(std::memory_order_seq_cst); x = 4; })";
  for (const std::string& name : Model::builtin_names()) {
    // It has no atomics of C++.
    if (name == "linux") continue;
    SCOPED_TRACE(name);
    Witnesses test(text, name);
    const std::vector<Execution> executions = test.all();
    EXPECT_GT(executions.size(), 20U);
    cat::Evaluator reused(test.model.compiled(), test.context.deadline);
    for (const Execution& execution : executions) {
      cat::Evaluator fresh(test.model.compiled(), test.context.deadline);
      fresh.load(execution);
      reused.load(execution);
      for (const auto& [relation, node] : test.model.compiled().names)
        ASSERT_TRUE(reused.value(node) == fresh.value(node)) << relation;
    }
  }
}

}  // namespace
}  // namespace fenceline::questions
