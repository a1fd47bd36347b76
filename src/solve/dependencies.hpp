#pragma once

#include "cat/model.hpp"
#include "graph/execution.hpp"
#include "solve/workspace.hpp"
#include "support/deadline.hpp"

namespace fenceline::solve {

/// Ends a direct search that meets something that only Z3 can decide.
struct NeedsZ3 {
  const char* what;
};

/// `sdep`: the dependencies that a compiler cannot remove by looking at one thread. Each is decided when it
/// first closes a cycle with `rf` in an execution that is otherwise consistent, so most are never looked at.
class RealDependencies {
 public:
  /// Sets the bounds of `sdep`, if the model names it. Without a workspace, Z3 is not used.
  RealDependencies(graph::EventGraph& graph, graph::Relations& relations, const cat::Model& model,
                   Workspace* workspace, const Deadline& deadline);

  /// The dependencies that are known to be real, and those that are not known to be false.
  [[nodiscard]] const BitMatrix& real() const { return real_; }
  [[nodiscard]] const BitMatrix& possible() const { return possible_; }

  /// Decides those on the cycles of an execution. Returns whether one of them was real. Throws `NeedsZ3`.
  bool settle(const graph::Execution& execution);

 private:
  void find_candidates();
  void decide(graph::EventId read, graph::EventId event, std::span<const Value> example);
  bool depends_on(graph::Term varied, graph::EventId event, std::span<const Value> example);
  /// Whether `event` runs, and would not happen if the variable `varied` of a read were `other`.
  graph::Term makes_a_difference(graph::Term varied, graph::EventId event, graph::Term other);
  /// Whether the thread stops where the real one would go on: at a bound, or after a spurious failure.
  graph::Term is_cut_short(ThreadId thread);
  /// Replaces each plain read of a location that only its own thread writes by the value written, as a
  /// compiler can.
  void forward(std::span<graph::Term> roots);
  graph::Term forwarded(graph::Term leaf);
  bool holds_near(graph::Term goal, graph::Term other, std::span<const Value> example) const;

  graph::EventGraph& graph_;
  graph::Relations& relations_;
  Workspace* workspace_;
  const Deadline& deadline_;
  BitMatrix real_;
  BitMatrix possible_;
  std::map<std::size_t, graph::Term> forwarded_;
};

}  // namespace fenceline::solve
