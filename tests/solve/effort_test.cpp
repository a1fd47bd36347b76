// Each proof here rests on one technique of the Z3 engine, without which it takes many times its budget. The
// budgets count work, so they do not depend on the machine.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include "solve/goals/goals.hpp"

namespace fenceline {
namespace {

/// Whether Z3 finds an answer to `question`, in the first unrolling. Nothing if the budget runs out.
template <typename Question>
std::optional<bool> finds(const std::string& text, const Question& question, Work budget) {
  const Test test = Test::parse(text);
  const Model model = Model::builtin("rc11");
  const Options options{.engine = Engine::Z3};
  const LoweredProgram lowered(test.program(), model.compiled().vocabulary, 32);
  const Deadline deadline = Deadline().with_budget(budget);
  solve::Workspace workspace;
  std::optional<bool> found;
  interruption_of([&] {
    solve::Solver solver(lowered, {}, model.compiled(), options, deadline, workspace);
    found = solver.find(solve::goal_of(solver, question)).has_value();
  });
  return found;
}

TEST(Effort, TheOrderOfAlikeThreadsFixesWhatTheirUpdatesRead) {
  constexpr Work budget = 5'000'000'000;
  const auto counter = [](int sum) {
    return fmt::format("C++ counter\n{{ std::atomic<int> x; }}\nthreads(40) {{ x++; }}\nexists (x != {})",
                       sum);
  };
  EXPECT_EQ(finds(counter(40), questions::Ends{.proposition = true}, budget), false);
  EXPECT_EQ(finds(counter(39), questions::Ends{.proposition = true}, budget), true);
}

// The lock has 27 writes, which is too many for coherence to be transitive from the start.
TEST(Effort, AHardSearchGetsTheTransitivityOfCoherence) {
  constexpr Work budget = 60'000'000'000;
  const auto lock = [](std::string_view unlock) {
    return fmt::format(R"(C++ lock
      {{ std::atomic<int> locked; int count; }}
      threads(13) {{
        do {{
          while (locked.load(std::memory_order_relaxed));
        }} while (locked.exchange(1, std::memory_order_acquire));
        count++;
        locked.store(0, std::memory_order_{});
      }})",
                       unlock);
  };
  EXPECT_EQ(finds(lock("release"), questions::RaisesFlag{"race"}, budget), false);
  EXPECT_EQ(finds(lock("relaxed"), questions::RaisesFlag{"race"}, budget), true);
}

}  // namespace
}  // namespace fenceline
