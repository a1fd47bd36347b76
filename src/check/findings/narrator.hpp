#pragma once

#include <fenceline/witness.hpp>

#include "cat/evaluator.hpp"

namespace fenceline::checks {

/// Puts the parts of the execution in an evaluator into the user's terms.
class Narrator {
 public:
  explicit Narrator(cat::Evaluator& evaluator);

  const Execution& execution;
  const TestLayout& layout;

  [[nodiscard]] std::string_view thread(ThreadId id) const { return layout.threads[id].name; }
  [[nodiscard]] std::string_view thread_of(std::size_t event) const {
    return thread(execution.events[event].thread.value());
  }
  /// An initial write has none.
  [[nodiscard]] const Origin& origin(std::size_t event) const { return *execution.events[event].origin; }
  [[nodiscard]] int line(Span span) const { return layout.source->line(span); }
  /// What is typed there, on one line.
  [[nodiscard]] std::string text(Span span) const { return layout.source->flat_text(span); }
  /// "line 5", or "line 5, called from line 12".
  [[nodiscard]] std::string place(const Origin& where) const;
  /// The outermost call that does not also lead to `other`, with its line: "unlock(a), line 13".
  [[nodiscard]] std::string statement(const Origin& where, const Origin& other = {}) const;
  [[nodiscard]] const Cell& cell(std::size_t event) const {
    return *layout.cell_at(execution.events[event].address);
  }
  /// The cell's name, as for a lock: a struct with one member goes by its own name.
  [[nodiscard]] const std::string& object(std::size_t event) const;
  [[nodiscard]] std::string value(std::size_t event) const;
  /// "the release write of y = 1 (P0, line 5)", "the initial value of y".
  [[nodiscard]] std::string event(std::size_t id) const;

  /// The execution, with some of its events marked and some edges between them added.
  [[nodiscard]] Witness witness(const std::vector<std::size_t>& culprits = {},
                                const std::vector<Witness::Edge>& edges = {}) const;
  /// Whether a witness has an event, and its place there. It lacks the initial writes that nothing accesses.
  [[nodiscard]] bool shows(std::size_t event) const { return indices_[event] < shown_.size(); }
  [[nodiscard]] std::size_t index(std::size_t event) const { return indices_[event]; }

 private:
  [[nodiscard]] Witness::Event witness_event(std::size_t id) const;
  [[nodiscard]] std::vector<Witness::Thread> witness_threads() const;
  [[nodiscard]] std::vector<Witness::Edge> witness_edges() const;

  cat::Evaluator& evaluator_;
  /// The events that a witness has, and their places in it.
  std::vector<std::size_t> shown_;
  std::vector<std::size_t> indices_;
};

}  // namespace fenceline::checks
