#pragma once

#include <map>

#include "explore/search/state.hpp"
#include "machine/constants.hpp"
#include "machine/flow.hpp"

namespace fenceline::explore {

/// Turns the graph at a leaf into an `Execution`. It runs each thread again on the values that it has read,
/// to learn what the search does not keep: dependencies, failures, and where each iteration began.
class ExecutionBuilder {
 public:
  explicit ExecutionBuilder(const State& state);

  struct Request {
    bool wants_dependencies = false;
    /// For each thread that has come back to a state: the step at which the iterations that it repeats begin.
    /// If it is empty, an idle thread repeats its idle iteration, and one that writes is at a bound.
    std::span<const std::size_t> repeated_from;
    /// A read counts as one of a waiting loop only if its iteration is sure to be able to wait.
    bool marks_only_sure_waits = false;
  };

  /// Valid until the next call. It has no `sdep`.
  Execution& build(const Request& request);

  // About the last execution.

  [[nodiscard]] Execution& execution() { return execution_; }
  /// The cells that it has events of, in order.
  [[nodiscard]] std::vector<CellId> cells() const;
  /// The slot of an event that is no initial write.
  [[nodiscard]] Slot slot_of(std::size_t event) const { return slots_[event]; }
  /// Set if it does something that the machine does not support.
  [[nodiscard]] const std::optional<Error>& refusal() const { return refusal_; }

  /// For each instruction of the thread, whether it can influence the one `at`.
  const std::vector<bool>& slice(std::size_t thread, std::size_t at);

 private:
  /// The reads that a value is computed from, as sorted indices of events.
  using Reads = std::vector<std::size_t>;

  // In `replay.cpp`.
  void replay(std::size_t thread, std::size_t repeated_from);
  void watch(std::size_t at, std::span<const Value> registers);
  void follow_compiled(const machine::Instruction& instruction, std::span<const Value> registers);
  [[nodiscard]] Reads deciders_of(machine::Register id) const;
  void add_failure(std::size_t at, FailureKind kind, std::string_view reason);
  void refuse(std::size_t at, std::string_view why);
  void add_step(Slot slot);
  void add_event(Slot slot, const machine::Instruction& instruction);
  void add_dependencies(const Event& event, const machine::Instruction& instruction);
  void mark_waiting(Execution::Event& read, std::size_t at);

  // In `execution_builder.cpp`.
  void add_events(std::size_t thread, std::size_t repeated_from);
  void describe_stop(std::size_t thread, bool may_cycle);
  void add_possible_writes(std::size_t thread);
  void add_initial_writes();
  void add_coherence();
  void add_commuted_updates(CellId cell);
  void add_links();
  void add_awaited_exits(Slot arrival, std::size_t index);

  const State& state_;
  const Graph& graph_;
  const Subject& subject_;

  Execution execution_;
  std::optional<Error> refusal_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> index_of_slot_;
  /// For each cell that has an initial write, its index.
  std::vector<std::pair<CellId, std::size_t>> initial_writes_;

  /// Those of one cell, in coherence order.
  std::vector<std::size_t> writes_;

  // About the thread that is being run again.

  std::vector<machine::Thread> replays_;
  machine::Thread::Watcher watcher_;
  std::size_t thread_ = 0;
  std::size_t repeated_from_ = 0;
  bool tracks_dependencies_ = false;
  bool marks_only_sure_waits_ = false;
  /// By register; and of all branches so far.
  std::vector<Reads> sources_;
  Reads control_;
  /// By register: the reads that only pick its value, in code that is compiled for Arm.
  std::vector<Reads> picks_;
  /// By loop: the first event of its latest iteration.
  std::vector<std::size_t> iteration_starts_;

  std::map<std::size_t, machine::Constants> constants_;
  std::map<std::size_t, machine::Influence> influences_;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<bool>> slices_;
};

}  // namespace fenceline::explore
