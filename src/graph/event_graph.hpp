#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "graph/event.hpp"
#include "graph/stop.hpp"

namespace fenceline::graph {

/// A thread that ends without arriving at a barrier, which then opens without it.
struct Exit {
  ThreadId thread;
  Term when;

  friend bool operator==(const Exit&, const Exit&) = default;
};

/// What orders the events, beyond the order in which they are listed.
struct EventOrder {
  std::vector<Edge> edges;
  /// The pairs of one thread that are not in `po`.
  std::vector<std::pair<EventId, EventId>> unsequenced;
  /// The exits that some read may decide; and the `ctrl` edges from such a read to a write behind the
  /// barrier.
  std::vector<Exit> exits;
  std::set<std::pair<EventId, EventId>> through_exits;
};

/// An access to one of the `UntrackedCells`. It is no event.
struct UntrackedAccess {
  std::size_t step = 0;
  Value cell = 0;
  std::optional<Term> read;
  std::optional<Term> written;
};

/// Where a graph allows more than its test can do. See `Unrolling::approximation`.
struct Approximation {
  /// Where threads skip ahead, in place of stopping at a bound.
  std::vector<Stop> skips;
  /// The cells that the skipped iterations may change.
  std::set<Value> written_when_skipped;
  std::vector<UntrackedAccess> untracked;

  [[nodiscard]] bool is_exact() const { return skips.empty() && untracked.empty(); }
};

/// Every event that may run in one unrolling of a test.
struct EventGraph {
  const LoweredProgram* lowered = nullptr;

  Terms terms;
  /// A deque, since goals add variables while a search holds references to others.
  std::deque<Variable> variables;
  /// Constraints on the variables, which every execution meets.
  std::vector<Term> assumptions;

  /// Thread by thread, in an order that program order respects; then the initial writes.
  std::vector<Event> events;
  EventOrder order;
  std::vector<Step> steps;
  std::vector<Failure> failures;

  std::vector<Stop> stops;
  /// For each observable of the condition, its value where the threads stop.
  std::vector<Term> observed;
  Waiting waiting;
  Approximation approximation;

  [[nodiscard]] const Program& program() const { return lowered->program(); }
  [[nodiscard]] const Instruction& instruction(const Step& step) const {
    return lowered->instruction(step.thread, step.instruction);
  }
  /// The failure's own reason, or else its assertion's. It may be empty.
  [[nodiscard]] std::string_view reason_of(const Failure& failure) const;
  /// Whether a thread counts as started once it has run the step.
  [[nodiscard]] bool is_seen_by_scheduler(const Step& step) const;
  /// Maps each read with which a thread may wait to the first event of that try. For a read in an iteration
  /// that can repeat, that is the iteration's first event. For a read of `atomic::wait`, it is the read
  /// itself.
  [[nodiscard]] std::map<std::size_t, std::size_t> waiting_reads() const;

  Term add_variable(Variable variable, IntType type);
  /// Adds a `Free` Boolean variable. Naming the `event` that it is about ties it to that event's thread.
  Term add_free(std::optional<EventId> event = {});
  /// Whether the thread stops with this fate; and whether any thread does.
  Term stopped(ThreadId thread, Fate fate);
  Term any_stopped(Fate fate);
  /// Whether the graph has a stop with this fate, whether or not an execution reaches it.
  [[nodiscard]] bool has_stop(Fate fate) const {
    return std::ranges::find(stops, fate, &Stop::fate) != stops.end();
  }
  /// Whether every thread ends.
  Term complete();
  /// Every term of the fields above.
  std::vector<Term*> all_terms();
  /// Adds an initial write for each cell that an event may access or the condition names.
  void add_initial_writes();
};

}  // namespace fenceline::graph
