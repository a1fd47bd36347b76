#pragma once

#include "check/context.hpp"

namespace fenceline::checks {

/// "&nodes[2]" for an address in shared memory; otherwise the number.
std::string value_text(const Program& program, Value value, IntType type);

/// Puts the parts of one execution into the user's terms.
class Narrator {
 public:
  Narrator(Solver& solver, const Execution& execution);

  const graph::EventGraph& graph;
  const Execution& execution;

  [[nodiscard]] const std::string& thread(ThreadId id) const { return graph.program().threads[id].name; }
  [[nodiscard]] const std::string& thread_of(std::size_t event) const {
    return thread(graph.events[event].thread.value());
  }
  [[nodiscard]] const Origin& origin(std::size_t event) const;
  [[nodiscard]] int line(Span span) const { return graph.program().source->line(span); }
  /// "line 5", or "line 5, called from line 12".
  [[nodiscard]] std::string place(const Origin& where) const;
  /// The outermost call that does not also lead to `other`, with its line: "unlock(a), line 13".
  [[nodiscard]] std::string statement(const Origin& where, const Origin& other = {}) const;
  [[nodiscard]] const Cell& cell(std::size_t event) const;
  /// As a lock is called: a struct with one member goes by its own name.
  [[nodiscard]] const std::string& object(std::size_t event) const;
  [[nodiscard]] std::string value(std::size_t event) const;
  /// "P0's release write of y = 1 on line 5", "the initial value of y".
  [[nodiscard]] std::string event(std::size_t id) const;

  /// The execution, with some events marked and some edges added. Their ends are events of the graph.
  [[nodiscard]] Witness witness(const std::vector<std::size_t>& culprits = {},
                                const std::vector<Witness::Edge>& edges = {}) const;
  /// Whether a witness has an event, and its place there.
  [[nodiscard]] bool shows(std::size_t event) const { return indices_[event] < shown_.size(); }
  [[nodiscard]] std::size_t index(std::size_t event) const { return indices_[event]; }

 private:
  [[nodiscard]] Witness::Kind kind(std::size_t id) const;
  [[nodiscard]] Witness::Event witness_event(std::size_t id) const;
  [[nodiscard]] std::vector<Witness::Thread> witness_threads() const;
  [[nodiscard]] std::vector<Witness::Edge> witness_edges() const;

  Solver& solver_;
  /// The events that a witness has, and their places in it.
  std::vector<std::size_t> shown_;
  std::vector<std::size_t> indices_;
};

}  // namespace fenceline::checks
