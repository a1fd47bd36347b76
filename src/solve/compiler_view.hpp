#pragma once

#include <map>

#include "graph/solution.hpp"
#include "solve/workspace.hpp"

namespace fenceline::solve {

/// Ends a direct search that meets something that only Z3 can decide.
struct NeedsZ3 {
  const char* what;
};

/// Reads that a compiler has dropped, to use the value of their thread's last access to the location.
using Merges = std::vector<graph::EventId>;

/// What a compiler can tell about a dependency by looking at one thread.
class CompilerView {
 public:
  /// Without a workspace, Z3 is not used.
  CompilerView(graph::EventGraph& graph, const graph::Relations& relations, Workspace* workspace,
               const Deadline& deadline)
      : graph_(graph), relations_(relations), workspace_(workspace), deadline_(deadline) {}

  /// Each read of a thread that could be merged, with the access whose value it would take.
  const std::map<graph::EventId, graph::EventId>& mergeable(ThreadId thread);

  /// Whether `event` still depends on `read` after `merges`. `example` has values that are worth trying, if
  /// any. Throws `NeedsZ3`.
  bool is_real(graph::EventId read, graph::EventId event, const Merges& merges,
               std::span<const Value> example);

 private:
  [[nodiscard]] std::optional<graph::EventId> access_before(graph::EventId read) const;
  /// Whether `read`, after `merges`, is computed from the variable of some read that `matters`.
  bool remains(graph::EventId read, const Merges& merges, const std::function<bool(graph::Term)>& matters);
  /// Tries values of `other` that are near the example, before it asks Z3.
  bool is_satisfiable(graph::Term goal, graph::Term other, std::span<const Value> example);
  /// Whether `event` runs, and would not happen if the variable `varied` of a read were `other`.
  graph::Term makes_a_difference(graph::Term varied, graph::EventId event, graph::Term other);
  /// Whether the thread stops where the real one would go on: at a bound, or after a spurious failure.
  graph::Term is_cut_short(ThreadId thread);
  /// Replaces by what the thread already has each read that is merged, and each plain read of a location that
  /// only its own thread writes.
  void forward(std::span<graph::Term> roots);
  graph::Term forwarded(graph::Term leaf);
  std::optional<graph::Term> private_value(graph::EventId read);
  bool holds_near(graph::Term goal, graph::Term other, std::span<const Value> example) const;

  graph::EventGraph& graph_;
  const graph::Relations& relations_;
  Workspace* workspace_;
  const Deadline& deadline_;
  std::map<ThreadId, std::map<graph::EventId, graph::EventId>> mergeable_;
  /// The merges of the last question, and what the variables of reads become under them.
  Merges merges_;
  std::map<std::size_t, graph::Term> forwarded_;
};

}  // namespace fenceline::solve
