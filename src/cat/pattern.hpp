#pragma once

#include <string_view>
#include <vector>

#include "cat/evaluation.hpp"
#include "support/bit_matrix.hpp"

namespace fenceline::cat {

/// A few accesses with some of the edges between them, as a part of any execution of any program.
struct Pattern {
  struct Edge {
    std::size_t from;
    Base base;
    std::size_t to;
  };

  /// A letter for each event: 'R' or 'W'. Where the model sees an update as one event, either may be an
  /// update, and 'U' is one.
  std::string_view kinds;
  /// A letter for each event. Two events are in one thread if their letters are equal, and in different
  /// threads if they differ. '?' leaves it open.
  std::string_view threads;
  /// What they imply is understood: a dependency is in `po`, and `rf` is in `loc`.
  std::vector<Edge> edges;
};

/// What a model's axioms make of a pattern: for each relation that they use, the pairs that it has in every
/// execution that contains the pattern.
class PatternValues {
 public:
  explicit PatternValues(const Model& model);

  /// The nodes that the axioms use, operands first. No others are evaluated.
  [[nodiscard]] const std::vector<NodeId>& needed() const { return needed_; }

  /// Replaces the values with those on `pattern`. If a fact is given, it is taken to hold too.
  void evaluate(const Pattern& pattern, std::optional<Fact> given = std::nullopt);

  /// Whether the relation is sure to lead from the first event to the last.
  [[nodiscard]] bool joins_ends(NodeId id) const { return values_[id].sure.has(0, events_ - 1); }
  /// Whether no consistent execution contains the pattern.
  [[nodiscard]] bool is_forbidden() const;

 private:
  /// One more element stands for all other events. Nothing is sure of it, and anything is possible.
  struct Value {
    BitMatrix sure;
    BitMatrix possible;

    friend bool operator==(const Value&, const Value&) = default;
  };

  [[nodiscard]] Value of_tag(Tag tag, const Pattern& pattern) const;
  [[nodiscard]] Value of_base(Base base, const Pattern& pattern) const;
  void evaluate_operator(NodeId id, Value& value) const;
  void solve_group(std::size_t begin, std::size_t end);

  const Model& model_;
  std::vector<NodeId> needed_;
  std::size_t events_ = 0;
  std::optional<Fact> given_;
  std::vector<Value> values_;
};

}  // namespace fenceline::cat
