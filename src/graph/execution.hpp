#pragma once

#include <span>
#include <vector>

#include "graph/relations.hpp"

namespace fenceline::graph {

/// One candidate execution of a graph.
struct Execution {
  /// The value of each term that the graph's events, steps and stops have, or that the goal has.
  std::vector<Value> values;
  /// The events that run, and the chosen relations among them.
  BitMatrix running;
  std::array<BitMatrix, chosen_base_count> chosen;

  [[nodiscard]] bool is_true(Term term) const { return values[term] != 0; }
  [[nodiscard]] bool runs(std::size_t event) const { return running.has(event, event); }
  [[nodiscard]] const BitMatrix& relation(Base base) const { return chosen[static_cast<std::size_t>(base)]; }
  BitMatrix& relation(Base base) { return chosen[static_cast<std::size_t>(base)]; }
  /// The write that a read that runs takes its value from.
  [[nodiscard]] EventId source(EventId read) const;
  [[nodiscard]] const Stop& stop_of(const EventGraph& graph, ThreadId thread) const;
};

/// The value of a term that is not a leaf, from those of its operands.
Value evaluate(const EventGraph& graph, Term term, std::span<const Value> values);

/// Checks executions against the program's code, without the unroller's help: runs each thread on the values
/// that it read. Throws `InternalError` if they disagree.
class Replayer {
 public:
  explicit Replayer(const EventGraph& graph);
  void check(const Execution& execution);

 private:
  void run_thread(ThreadId thread, std::size_t& next_step);
  /// Runs assignments and jumps up to the next step, or the end.
  void advance(ThreadId thread);
  void perform(const Step& step, const Operation& operation);
  void expect_access(const Step& step, const Access& access, Value address,
                     std::optional<Value> written) const;

  const EventGraph& graph_;
  const Execution* execution_ = nullptr;
  std::vector<std::vector<Value>> initial_;
  std::vector<Value> registers_;
  std::size_t at_ = 0;
};

}  // namespace fenceline::graph
