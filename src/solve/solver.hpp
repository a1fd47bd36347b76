#pragma once

#include <unordered_set>

#include "graph/replay.hpp"
#include "graph/unroll.hpp"
#include "solve/execution_builder.hpp"
#include "solve/problem.hpp"
#include "solve/ranges.hpp"
#include "support/hash.hpp"

namespace fenceline::solve {

class Z3Engine;

/// Finds the consistent executions of one unrolling of a test, with the engine that the options ask for.
/// Each solution of an exact graph has been checked by running its threads on the values that they read.
///
/// A goal is a Boolean term of `graph()`. Every call may throw `Interrupted` or `TooLarge`, after which the
/// solver is of no further use.
class Solver {
 public:
  Solver(const LoweredProgram& lowered, graph::Unrolling unrolling, const cat::Model& model,
         const Options& options, const Deadline& deadline, Workspace& workspace);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  graph::EventGraph& graph() { return problem_.graph(); }
  graph::Terms& terms() { return graph().terms; }
  [[nodiscard]] const cat::Model& model() const { return problem_.model(); }
  [[nodiscard]] const Deadline& deadline() const { return problem_.deadline(); }
  Bounds& bounds() { return problem_.bounds(); }

  /// Whether a relation of the model has a pair.
  graph::Term related(cat::NodeId node, std::size_t from, std::size_t to);
  graph::Term related(Base base, std::size_t from, std::size_t to) {
    return related(model().node_of(base), from, to);
  }
  /// Narrows the bounds by the axioms. Worth doing before a goal with many pairs is built.
  void tighten();
  /// Whether a consistent execution may have a cycle of `addr`, `data`, `ctrl` and reads-from.
  bool may_have_dependency_cycle();
  /// Whether the ranges of the values are enough to show that a condition of the graph holds. It makes no
  /// search.
  bool is_always_true(graph::Term term);

  std::optional<graph::Solution> find(graph::Term goal);
  /// Visits one execution for each different value of `observed`, or all executions. They return false if the
  /// visitor did.
  bool enumerate(graph::Term goal, std::vector<graph::Term> observed, const Visitor& visit);
  bool each(graph::Term goal, const Visitor& visit);
  /// Whether `enumerate` has left out states, because some value in them can be anything: it is undefined, or
  /// comes out of thin air.
  [[nodiscard]] bool left_out_values() const { return left_out_values_; }

  /// The graph must be exact. The result is valid until the next call.
  const Execution& execution_of(const graph::Solution& solution);
  /// Whether a fact about the last such execution holds.
  graph::Term related(const cat::Fact& fact) {
    return related(fact.node, builder_->id_of(fact.from), builder_->id_of(fact.to));
  }

 private:
  [[nodiscard]] std::optional<std::size_t> budget();
  bool search(const Request& request, const Visitor& visit);
  bool search_with_z3(Request request, const Visitor& visit);
  bool list_with_z3(const Request& request, const Visitor& visit);
  bool list_the_rest(const Request& request, const Visitor& visit);

  const Options& options_;
  Workspace& workspace_;
  Problem problem_;
  graph::Replayer replayer_;
  std::optional<ExecutionBuilder> builder_;
  std::unique_ptr<Z3Engine> z3_;
  /// The states that `enumerate` has given out.
  std::unordered_set<std::vector<Value>, SequenceHash> listed_;
  std::vector<Range> ranges_;
  bool tightened_ = false;
  bool left_out_values_ = false;
};

}  // namespace fenceline::solve
