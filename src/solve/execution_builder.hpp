#pragma once

#include "execution/execution.hpp"
#include "solve/problem.hpp"

namespace fenceline::solve {

/// Turns the solutions of one exact graph into executions. It reads the graph and the solution, and never the
/// bounds, so that a fault in those cannot hide from the second check.
class ExecutionBuilder {
 public:
  explicit ExecutionBuilder(Problem& problem);

  /// Valid until the next call, which reuses its storage.
  const Execution& build(const graph::Solution& solution);
  /// The graph's id of an event of the last execution.
  [[nodiscard]] graph::EventId id_of(std::size_t event) const { return ids_[event]; }

 private:
  void mark_waiting_reads();
  void add_events(const graph::Solution& solution);
  void add_relations(const graph::Solution& solution);
  void add_threads(const graph::Solution& solution);
  void describe_stop(const graph::Solution& solution, const graph::Stop& stop,
                     Execution::Thread& thread) const;
  void add_actions(const graph::Solution& solution);
  void add_failures(const graph::Solution& solution);
  void copy_running(const graph::Solution& solution, const BitMatrix& relation, BitMatrix& result) const;

  Problem& problem_;
  const graph::EventGraph& graph_;
  /// For each event of the graph, all that is the same in every execution. It names events by their ids.
  std::vector<Execution::Event> fixed_parts_;
  /// For each thread, the id of its first event; and then that of the first initial write.
  std::vector<std::size_t> first_ids_;
  /// The steps that are actions.
  std::vector<std::pair<std::size_t, Execution::Action::Kind>> action_steps_;

  Execution execution_;
  std::vector<graph::EventId> ids_;
  /// For each id, and for the end, the index of the first event from there on that runs.
  std::vector<std::size_t> indices_;
  /// The stop of each thread.
  std::vector<const graph::Stop*> stops_;
};

}  // namespace fenceline::solve
