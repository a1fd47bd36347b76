#pragma once

#include <functional>
#include <optional>

#include "graph/event_graph.hpp"
#include "solve/domains.hpp"
#include "solve/z3/sat.hpp"

namespace fenceline::solve {

/// Turns terms into formulas. A number with few values gets a formula for each of them, which keeps most
/// tests purely Boolean; any other becomes a bit-vector.
class Formulas {
 public:
  using RelatedLiteral = std::function<Literal(const graph::TermNode&)>;

  /// A variable past the end of `domains` may have any value.
  Formulas(const graph::EventGraph& graph, Sat& sat, std::span<const Domain> domains, RelatedLiteral related);

  /// The literal of a Boolean term.
  Literal of(graph::Term term);
  Literal is(graph::Term term, Value value);
  Literal equal(graph::Term left, graph::Term right);
  /// Requires, if `when` is true, that `variable` holds the value of `source`, wrapped to its type.
  void require_copy(Literal when, graph::Term variable, graph::Term source);
  /// Requires, if `when` is true, that each value of `variable` comes from a chosen source that has that
  /// value. This follows from `require_copy`, but only by splitting cases. As a clause, it lets Z3 propagate
  /// that no source can give a value.
  void require_origin(Literal when, graph::Term variable,
                      std::span<const std::pair<graph::Term, Literal>> sources);
  /// The term's value in the last solution. The term must have been encoded before that was found.
  Value value(graph::Term term);

 private:
  using Cases = std::vector<std::pair<Value, Literal>>;
  /// The encoding of a term: a literal for each value that it can have, or a bit-vector, or both.
  struct Number {
    /// Sorted by value, and exactly one literal is true. Empty if the term has only `bits`.
    Cases cases;
    std::optional<Bits> bits;
  };

  Number& number(graph::Term term);
  Bits bits(graph::Term term);
  Number encode(graph::Term term);
  Literal encode_boolean(graph::Term term);
  Number encode_variable(const graph::TermNode& node);
  Number encode_select(std::span<const graph::Term> operands);
  Number encode_operator(const graph::TermNode& node, graph::Term left, graph::Term right);
  Literal less(IntType type, graph::Term left, graph::Term right);
  Literal is_cell(graph::Term address);
  /// Merges the cases with equal values.
  Number merge_cases(Cases cases);

  const graph::EventGraph& graph_;
  const graph::Terms& terms_;
  Sat& sat_;
  std::span<const Domain> domains_;
  RelatedLiteral related_;
  std::vector<std::optional<Number>> numbers_;
};

}  // namespace fenceline::solve
