#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include "cat/evaluator.hpp"
#include "solve/solver.hpp"

namespace fenceline {
namespace {

/// The events of a C++ test are numbered from 0, thread by thread, and the initial writes come last.
struct Unrolled {
  Unrolled(const std::string& threads, const Model& its_model, bool optimise = true)
      : test(Test::parse("C++ t\n{ std::atomic<int> x, y; }\n" + threads)),
        model(its_model),
        options{.optimise = optimise},
        lowered(test.program(), model.compiled().vocabulary, 32),
        solver(lowered, {}, model.compiled(), options, deadline, workspace) {}

  const BitMatrix& may(const std::string& name) {
    return solver.bounds().may(model.compiled().names.at(name));
  }
  const BitMatrix& must(const std::string& name) {
    return solver.bounds().must(model.compiled().names.at(name));
  }

  Test test;
  Model model;
  Options options;
  Deadline deadline;
  solve::Workspace workspace;
  LoweredProgram lowered;
  solve::Solver solver;
};

TEST(Bounds, AMustPairNeedsAMiddleThatAnEndImplies) {
  const Model model = Model::parse("let r = fencerel(F)");
  const std::string fence = "std::atomic_thread_fence(std::memory_order_seq_cst);";
  Unrolled maybe("P0 { if (x) " + fence + " y = 1; }", model);
  EXPECT_TRUE(maybe.may("r").has(0, 2));
  EXPECT_FALSE(maybe.must("r").has(0, 2));
  Unrolled together("P0 { if (x) { " + fence + " y = 1; } }", model);
  EXPECT_TRUE(together.must("r").has(0, 2));
}

TEST(Bounds, ArmsOfABranchAreUnrelated) {
  Unrolled arms("P0 { if (x) y = 1; else y = 2; }", Model::builtin("sc"));
  EXPECT_FALSE(arms.may("co").has(1, 2));
  EXPECT_FALSE(arms.may("po").has(1, 2));
}

TEST(Bounds, AreNarrowedByTheAxiomsAndByNothingElse) {
  const std::string threads = "P0 { int r = x; x = 1; x = 2; }";
  Unrolled coherent(threads, Model::builtin("sc"));
  coherent.solver.tighten();
  EXPECT_FALSE(coherent.may("rf").has(1, 0));
  EXPECT_TRUE(coherent.must("co").has(1, 2));
  Unrolled lawless(threads, Model::parse("let r = po"));
  lawless.solver.tighten();
  EXPECT_TRUE(lawless.may("rf").has(1, 0));
  EXPECT_TRUE(lawless.may("co").has(2, 1));
}

TEST(Bounds, BracketEveryRelationOfEveryExecution) {
  for (const std::string& name : Model::builtin_names()) {
    // It has no atomics of C++.
    if (name == "linux") continue;
    SCOPED_TRACE(name);
    const std::string threads =
        "P0 { x = 1; if (y.fetch_add(1)) x.store(2, std::memory_order_relaxed); }\n"
        "P1 { int one = 1; if (!x.compare_exchange_strong(one, 3)) y = 2; }";
    Unrolled bounded(threads, Model::builtin(name));
    bounded.solver.tighten();
    Unrolled plain(threads, bounded.model, false);
    cat::Evaluator evaluator(plain.model.compiled(), plain.deadline);
    std::size_t executions = 0;
    plain.solver.each(graph::always, [&](const graph::Solution& solution) {
      ++executions;
      evaluator.load(plain.solver.execution_of(solution));
      // The execution has only the events that run.
      std::vector<std::size_t> ids;
      solution.running.for_each([&](std::size_t id, std::size_t) { ids.push_back(id); });
      for (const auto& [relation, node] : plain.model.compiled().names) {
        BitMatrix pairs(solution.running.size());
        evaluator.value(node).for_each(
            [&](std::size_t from, std::size_t to) { pairs.add(ids[from], ids[to]); });
        EXPECT_TRUE(pairs.within(bounded.may(relation))) << relation;
        EXPECT_TRUE(solution.running.then(bounded.must(relation)).then(solution.running).within(pairs))
            << relation;
      }
      return true;
    });
    EXPECT_GT(executions, 2U);
  }
}

}  // namespace
}  // namespace fenceline
