#pragma once

#include <map>

#include "graph/solution.hpp"
#include "solve/workspace.hpp"

namespace fenceline::solve {

/// Ends a direct search that meets something that only Z3 can decide.
struct NeedsZ3 {
  const char* what;
};

/// A sorted list of reads that a compiler has merged: it has dropped each read, and used the value of the
/// thread's last access to that location instead. `a = x; b = x;` becomes `a = x; b = a;`.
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

  /// Whether `event` still depends on `read` after `merges`. `example` is empty, or has the values of the
  /// terms in some execution; values near those are tried before Z3 is asked. Throws `NeedsZ3`.
  bool is_real(graph::EventId read, graph::EventId event, const Merges& merges,
               std::span<const Value> example);

 private:
  /// The earlier access of the same thread that `read` could be merged with.
  [[nodiscard]] std::optional<graph::EventId> access_before(graph::EventId read) const;
  /// Whether the value of `read`, after `merges`, is computed from some read variable for which `matters` is
  /// true.
  bool remains(graph::EventId read, const Merges& merges, const std::function<bool(graph::Term)>& matters);
  /// Whether `goal` can be true. Asks Z3 only if `holds_near` fails.
  bool is_satisfiable(graph::Term goal, graph::Term other, std::span<const Value> example);
  /// Whether `event` runs, but would not happen in the same way if the read variable `varied` had the value
  /// of `other`.
  graph::Term makes_a_difference(graph::Term varied, graph::EventId event, graph::Term other);
  /// Whether a thread exits past a barrier, but would not if `varied` had the value of `other`.
  graph::Term prevents_an_exit(graph::Term varied, graph::Term other);
  /// Whether the thread, or that of the read `varied`, stops where the real one would go on: at a bound, or
  /// after a spurious failure.
  graph::Term is_cut_short(ThreadId thread, graph::Term varied);
  /// Replaces the variables of some reads in `roots` by values that the thread already has. These are the
  /// merged reads, and the plain reads of a location that only their own thread writes.
  void forward(std::span<graph::Term> roots);
  graph::Term forwarded(graph::Term leaf);
  /// The value of a plain read of a location that only its own thread writes, and has written before.
  std::optional<graph::Term> private_value(graph::EventId read);
  /// Whether `goal` becomes true if `example` is changed only in `other`, to one of a few guesses.
  bool holds_near(graph::Term goal, graph::Term other, std::span<const Value> example) const;

  graph::EventGraph& graph_;
  const graph::Relations& relations_;
  Workspace* workspace_;
  const Deadline& deadline_;
  std::map<ThreadId, std::map<graph::EventId, graph::EventId>> mergeable_;
  /// The merges that were last asked about, and what `forward` makes of each read variable under them.
  Merges merges_;
  std::map<std::size_t, graph::Term> forwarded_;
};

}  // namespace fenceline::solve
